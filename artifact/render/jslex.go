package render

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"

	"github.com/tdewolff/parse/v2/js"
)

// maxScriptErrors is where a scan gives up on text that is not JavaScript: the lexer rereads all of it to place each error.
const maxScriptErrors = 4

type jsToken struct {
	kind       js.TokenType
	start, end int
}

// jsWindow is the last few tokens of a script, without space and comments.
type jsWindow struct {
	text   []byte
	tokens [16]jsToken
	count  uint
}

// back returns the token n before the latest.
func (w *jsWindow) back(n int) jsToken {
	return w.tokens[(w.count-1-uint(n))%uint(len(w.tokens))] //nolint:gosec // n is a small constant
}

// is reports whether the words are the tokens that end n before the latest.
func (w *jsWindow) is(n int, words ...string) bool {
	for i, word := range words {
		if t := w.back(n + len(words) - 1 - i); string(w.text[t.start:t.end]) != word {
			return false
		}
	}
	return true
}

// literal returns the value of a string, of a template, or of the part of a template before its first hole.
func (w *jsWindow) literal(t jsToken) (string, bool) {
	end := t.end - 1
	if t.kind == js.TemplateStartToken {
		end--
	} else if t.kind != js.StringToken && t.kind != js.TemplateToken {
		return "", false
	}
	raw := w.text[t.start+1 : max(t.start+1, end)]
	if bytes.IndexByte(raw, '\\') < 0 {
		return string(raw), true
	}
	// The escapes that turn up in URLs, \/ and \uXXXX, are also JSON's.
	var value string
	err := json.Unmarshal([]byte(`"`+string(raw)+`"`), &value)
	return value, err == nil
}

// lexJS calls each after every token. It tells a regular expression from a
// division by the token before, which is all that a lexer can know.
func lexJS(text []byte, each func(*jsWindow)) {
	input := lexerInput(text)
	lexer := js.NewLexer(input)
	w := &jsWindow{text: text}
	var (
		conditions []bool // for each open parenthesis, whether a statement follows it
		afterValue bool
	)
	// After an error in the last bytes the lexer can stand past the end, where it would panic.
	for failures := 0; failures < maxScriptErrors && input.Offset() <= len(text); {
		kind, data := lexer.Next()
		if (kind == js.DivToken || kind == js.DivEqToken) && !afterValue {
			kind, data = lexer.RegExp()
		}
		before := w.back(0).kind
		switch kind {
		case js.WhitespaceToken, js.LineTerminatorToken, js.CommentToken, js.CommentLineTerminatorToken:
			continue
		case js.ErrorToken:
			if errors.Is(lexer.Err(), io.EOF) {
				w.push(jsToken{kind: js.SemicolonToken})
				each(w)
				return
			}
			failures++
			continue
		case js.OpenParenToken:
			conditions = append(conditions, !afterValue && (before == js.IfToken || before == js.WhileToken || before == js.ForToken))
			afterValue = false
		case js.CloseParenToken:
			last := len(conditions) - 1
			afterValue = last < 0 || !conditions[last]
			conditions = conditions[:max(0, last)]
		case js.StringToken, js.TemplateToken, js.TemplateEndToken, js.RegExpToken, js.CloseBracketToken, js.PrivateIdentifierToken,
			js.IncrToken, js.DecrToken, js.ThisToken, js.TrueToken, js.FalseToken, js.NullToken:
			afterValue = true
		default:
			afterValue = js.IsNumeric(kind) || js.IsIdentifier(kind) || before == js.DotToken || before == js.OptChainToken
		}
		end := min(input.Offset(), len(text))
		w.push(jsToken{kind, max(0, end-len(data)), end})
		each(w)
	}
}

func (w *jsWindow) push(t jsToken) {
	w.tokens[w.count%uint(len(w.tokens))] = t
	w.count++
}
