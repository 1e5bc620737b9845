package render_test

import "testing"

func TestMathJaxComesFromOurCopy(t *testing.T) {
	for url, want := range map[string]string{
		"https://cdnjs.cloudflare.com/ajax/libs/mathjax/2.7.7/latest.js?config=TeX-AMS_CHTML-full,Safe": "?config=TeX-AMS_CHTML-full,Safe",
		"//cdn.jsdelivr.net/npm/mathjax@2/MathJax.js":                                                   "",
	} {
		src := `<script src="` + url + `"></script>`
		expect(t, page(t, htmlPage, src), `"/_offprint/lib/mathjax/MathJax.js`+want+`"`)
		if uses := inspect(t, htmlPage, src).Uses; !uses.MathJax || uses.Highlight {
			t.Errorf("%s uses %+v", url, uses)
		}
	}
	expect(t, page(t, htmlPage, `<script src="https://cdn.jsdelivr.net/npm/mathjax@3/es5/latest.js"></script>`), "!_offprint")
}
