package render

import (
	"bytes"
	"slices"
	"strconv"
	"strings"

	"github.com/tdewolff/parse/v2"
	"github.com/tdewolff/parse/v2/css"
)

// lexerInput clips text so that the lexer, which wants a NUL after it, cannot write into its neighbour.
func lexerInput(text []byte) *parse.Input { return parse.NewInputBytes(slices.Clip(text)) }

func (s *scanner) css(src *source) {
	if !bytes.ContainsAny(src.text, "(@") {
		return
	}
	input := lexerInput(src.text)
	lexer := css.NewLexer(input)
	var (
		rule       string // the at-rule whose prelude this is
		inFontFace bool
		imageSets  []bool // for each open parenthesis, whether it is image-set's
	)
	report := func(start, end int) {
		kind := Image
		switch {
		case rule == "@import":
			kind, rule = Style, "@import conditions"
		case rule != "": // @namespace and @supports load nothing
			return
		case inFontFace:
			kind = Font
		}
		s.found(src, start, end, Ref{URL: unescapeCSS(src.text[start:end]), Kind: kind})
	}
	for {
		token, data := lexer.Next()
		end := input.Offset()
		start := end - len(data)
		switch token {
		case css.ErrorToken:
			return
		case css.AtKeywordToken:
			rule = strings.ToLower(string(data))
		case css.LeftBraceToken, css.RightBraceToken:
			inFontFace, rule, imageSets = rule == "@font-face", "", imageSets[:0]
		case css.SemicolonToken:
			rule = ""
		case css.FunctionToken, css.LeftParenthesisToken:
			const name = "image-set("
			imageSets = append(imageSets, len(data) >= len(name) && bytes.EqualFold(data[len(data)-len(name):], []byte(name)))
		case css.RightParenthesisToken:
			imageSets = imageSets[:max(0, len(imageSets)-1)]
		case css.StringToken:
			if rule == "@import" || len(imageSets) > 0 && imageSets[len(imageSets)-1] {
				report(unquote(src.text, start, end))
			}
		case css.URLToken:
			inside := bytes.TrimLeft(data[bytes.IndexByte(data, '(')+1:], htmlSpace)
			start = end - len(inside)
			inside = bytes.TrimRight(bytes.TrimSuffix(inside, []byte{')'}), htmlSpace)
			report(unquote(src.text, start, start+len(inside)))
		default:
		}
	}
}

// unquote narrows text[start:end] to what is between its quotes, if it has them.
func unquote(text []byte, start, end int) (int, int) {
	if end-start >= 2 && (text[start] == '"' || text[start] == '\'') && text[end-1] == text[start] {
		return start + 1, end - 1
	}
	return start, end
}

func unescapeCSS(raw []byte) string {
	var b strings.Builder
	for {
		before, after, escaped := bytes.Cut(raw, []byte{'\\'})
		b.Write(before)
		if !escaped || len(after) == 0 {
			return b.String()
		}
		head := after[:min(6, len(after))]
		digits := len(head) - len(bytes.TrimLeft(head, "0123456789abcdefABCDEF"))
		if code, err := strconv.ParseInt(string(head[:digits]), 16, 32); err == nil {
			b.WriteRune(rune(code))
			raw = bytes.TrimPrefix(after[digits:], []byte{' '})
			continue
		}
		if after[0] != '\n' {
			b.WriteByte(after[0])
		}
		raw = after[1:]
	}
}
