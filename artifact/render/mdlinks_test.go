package render

import (
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/text"
	"pgregory.net/rapid"
)

// The parts that stand in for goldmark's are only meant to be quicker.
func TestLongParagraphsParseAsGoldmarkDoes(t *testing.T) {
	plain := goldmark.New(goldmark.WithExtensions(extension.Strikethrough, extension.Linkify, extension.Footnote))
	heads := []string{"", strings.Repeat("`c` ", longParagraph), strings.Repeat("[f]: /f\n", definitionLines-3)}
	pieces := []string{
		"[", "]", "![", "](/u)", "](/u 't')", "[d]", "[]", "*", "**", "_", "~~", "a", "b c", " ", "\n", "`", "\\", "<i>",
		"\n[d]: /d\n", "\n[e]:\n/e\n'T'\n", "\n'T\n[U'\n", "[e]", "[^n]", "[^m]", "www.a.example",
	}
	rapid.Check(t, func(t *rapid.T) {
		src := []byte(rapid.SampledFrom(heads).Draw(t, "head") + strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 8, 40).Draw(t, "pieces"), "") +
			"\n\n[^m]: Em\n\n[^n]: En\n")
		var got, want strings.Builder
		if err := plain.Convert(src, &want); err != nil {
			t.Fatal(err)
		}
		if err := plain.Renderer().Render(&got, src, newParser(&meter{source: src}).Parse(text.NewReader(src))); err != nil {
			t.Fatal(err)
		}
		if got.String() != want.String() {
			t.Fatalf("%q gives\n%s\nand not\n%s", src, &got, &want)
		}
	})
}
