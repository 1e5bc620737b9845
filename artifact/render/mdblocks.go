package render

import (
	"bytes"
	"fmt"
	"strconv"
	"strings"
	"unicode"

	emojiast "github.com/yuin/goldmark-emoji/ast"
	"github.com/yuin/goldmark/ast"
	extast "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/renderer"
	"github.com/yuin/goldmark/renderer/html"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// alertAttribute holds an alert's title on its block quote. It is not one that goldmark writes out.
const alertAttribute = "alert"

// annotate gives each block its source line, and each heading its id.
func (d *document) annotate() {
	taken := slugs{}
	walk(d.root, func(n ast.Node) ast.WalkStatus {
		if n.Type() == ast.TypeInline || n.Kind() == extast.KindTableCell {
			return ast.WalkSkipChildren
		}
		pos := n.Pos()
		switch n := n.(type) {
		case *ast.Heading:
			n.SetAttributeString("id", taken.next(plainText(n, d.source, true)))
			if n.Lines().Len() > 0 {
				pos = n.Lines().At(0).Start // an underlined heading opens at its underline
			}
		case *extast.TableHeader:
			pos = n.Parent().Pos()
		case *ast.ListItem:
			if first := n.FirstChild(); first != nil && first.HasChildren() && first.FirstChild().Kind() == extast.KindTaskCheckBox {
				n.SetAttributeString("class", "task-list-item")
			}
		}
		if pos >= 0 {
			n.SetAttributeString("data-line", strconv.Itoa(d.line(pos)))
		}
		return ast.WalkContinue
	})
}

// slugs hands out GitHub's heading ids, and counts how often each was wanted again.
type slugs map[string]int

func (s slugs) next(heading string) string {
	base := strings.Map(func(r rune) rune {
		switch {
		case r == ' ' || r == '-':
			return '-'
		case unicode.In(r, unicode.L, unicode.M, unicode.Nd, unicode.Nl, unicode.Pc):
			return unicode.ToLower(r)
		}
		return -1
	}, heading)
	for slug := base; ; slug = base + "-" + strconv.Itoa(s[base]) {
		if _, taken := s[slug]; !taken {
			s[slug] = 0
			return slug
		}
		s[base]++
	}
}

// plainText is what a node reads as. GitHub makes slugs before it expands emoji, hence shortcodes.
func plainText(root ast.Node, source []byte, shortcodes bool) string {
	var b strings.Builder
	walk(root, func(n ast.Node) ast.WalkStatus {
		switch n := n.(type) {
		case *ast.Image:
			return ast.WalkSkipChildren
		case *ast.AutoLink:
			b.Write(n.Label(source))
		case *emojiast.Emoji:
			if shortcodes || !n.Value.IsUnicode() {
				b.Write(n.ShortName)
			} else {
				b.WriteString(string(n.Value.Unicode))
			}
		case *ast.Text:
			if n.IsRaw() {
				b.Write(n.Value(source))
			} else {
				b.Write(unescapeMarkdown(n.Value(source)))
			}
			if n.SoftLineBreak() || n.HardLineBreak() {
				b.WriteByte('\n')
			}
		}
		return ast.WalkContinue
	})
	return b.String()
}

func unescapeMarkdown(raw []byte) []byte {
	return util.ResolveEntityNames(util.ResolveNumericReferences(util.UnescapePunctuations(raw)))
}

// alertTransformer turns a block quote that opens with a line such as [!NOTE] into an alert.
type alertTransformer struct{}

func (alertTransformer) Transform(p *ast.Paragraph, reader text.Reader, _ parser.Context) {
	quote, lines := p.Parent(), p.Lines()
	if quote.Kind() != ast.KindBlockquote || quote.FirstChild() != p || lines.Len() == 0 || quote.Attributes() != nil {
		return
	}
	first := lines.At(0)
	marker := bytes.TrimSpace(first.Value(reader.Source()))
	for _, title := range []string{"Note", "Tip", "Important", "Warning", "Caution"} {
		if !bytes.EqualFold(marker, []byte("[!"+title+"]")) {
			continue
		}
		quote.SetAttributeString(alertAttribute, title)
		if lines.SetSliced(1, lines.Len()); lines.Len() == 0 {
			quote.RemoveChild(quote, p)
		}
	}
}

// blockRenderer writes the blocks that differ from goldmark's. Its writer is
// buffered and keeps its first error, so single writes go unchecked.
type blockRenderer struct{}

func (blockRenderer) RegisterFuncs(r renderer.NodeRendererFuncRegisterer) {
	register := func(kind ast.NodeKind, markup func(n ast.Node, source []byte, entering bool) string) {
		r.Register(kind, func(w util.BufWriter, source []byte, n ast.Node, entering bool) (ast.WalkStatus, error) {
			_, err := w.WriteString(markup(n, source, entering))
			return ast.WalkContinue, err
		})
	}
	register(ast.KindHeading, headingMarkup)
	register(ast.KindBlockquote, quoteMarkup)
	r.Register(ast.KindCodeBlock, renderCode)
	r.Register(ast.KindFencedCodeBlock, renderCode)
}

// attr returns an attribute that annotate or the alert transformer set. None holds anything to escape.
func attr(n ast.Node, name string) string {
	value, _ := n.AttributeString(name)
	s, _ := value.(string)
	return s
}

func headingMarkup(n ast.Node, _ []byte, entering bool) string {
	level := n.(*ast.Heading).Level //nolint:forcetypeassert // registered for this kind
	if entering {
		return fmt.Sprintf(`<h%d id="%s" data-line="%s">`, level, attr(n, "id"), attr(n, "data-line"))
	}
	return fmt.Sprintf(`<a class="anchor" href="#%s" aria-label="Permalink"></a></h%d>`+"\n", attr(n, "id"), level)
}

func quoteMarkup(n ast.Node, _ []byte, entering bool) string {
	switch title := attr(n, alertAttribute); {
	case title == "" && entering:
		return `<blockquote data-line="` + attr(n, "data-line") + "\">\n"
	case title == "":
		return "</blockquote>\n"
	case entering:
		return fmt.Sprintf(`<div class="markdown-alert markdown-alert-%s" role="note" data-line="%s">`+"\n"+
			`<p class="markdown-alert-title">%s</p>`+"\n", strings.ToLower(title), attr(n, "data-line"), title)
	}
	return "</div>\n"
}

func renderCode(w util.BufWriter, source []byte, n ast.Node, entering bool) (ast.WalkStatus, error) {
	if !entering {
		return ast.WalkContinue, nil
	}
	line := ` data-line="` + attr(n, "data-line") + `"`
	if b, ok := fenceBlock(n, source); ok && b.Kind == decisionYAML {
		// One that is malformed shows as code, and its author is warned.
		if d, err := b.decision(); err == nil {
			_, err = w.WriteString(card(d, line) + "\n")
			return ast.WalkContinue, err
		}
	}
	opening, closing := "<pre"+line+"><code>", "</code></pre>\n"
	switch language := codeLanguage(n, source); language {
	case "":
	case "json-schema":
		opening = "<pre" + line + `><code class="language-json">`
	case "mermaid":
		opening, closing = `<pre class="mermaid"`+line+">", "</pre>\n"
	default:
		opening = "<pre" + line + `><code class="language-` + string(util.EscapeHTML([]byte(language))) + `">`
	}
	_, _ = w.WriteString(opening)
	for i := range n.Lines().Len() {
		segment := n.Lines().At(i)
		html.DefaultWriter.RawWrite(w, segment.Value(source))
	}
	_, err := w.WriteString(closing)
	return ast.WalkContinue, err
}

// codeLanguage returns the language that a fence names, without extras as in "js{1,3}" or "rust,no_run".
func codeLanguage(n ast.Node, source []byte) string {
	fence, ok := n.(*ast.FencedCodeBlock)
	if !ok {
		return ""
	}
	language := strings.ToLower(string(unescapeMarkdown(fence.Language(source))))
	if i := strings.IndexAny(language, "{,:\t"); i >= 0 {
		return language[:i]
	}
	return language
}
