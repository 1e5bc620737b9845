package e2e

import (
	"testing"

	"github.com/offprint-dev/offprint/internal/browsertest"
)

func TestBuiltInLibraries(t *testing.T) {
	const (
		diagram = "classDiagram\nclass Shape {\n<<interface>>\n}\n"
		drawn   = `document.querySelector(".mermaid svg")?.textContent.includes("«interface»")`
		code    = `<pre><code class="language-js">const a = 1</code></pre>`
		marked  = `document.querySelectorAll(".hljs-keyword").length === 1`
		loads   = `((name) => performance.getEntriesByType("resource").filter((r) => name.test(r.name)).length)`
	)
	h := newHome(t)
	h.Write("first.md", "# First\n")
	h.Write("app.js", `import m from "https://cdn.jsdelivr.net/npm/mermaid@11/dist/mermaid.esm.min.mjs"; m.initialize({startOnLoad: true})`)
	tab := browsertest.Open(t, h.Publish("first.md").OpenURL)
	for name, c := range map[string]struct{ source, holds string }{
		"fence.md": {
			"# Mermaid\n\n```mermaid\nnot a diagram\n```\n\n```mermaid\n" + diagram + "```\n\n```docker\nFROM scratch\n```\n",
			drawn + ` && document.querySelector(".mermaid-error") && ` + marked,
		},
		"plain.md":  {"# Plain\n\n    code\n", `document.readyState === "complete" && ` + loads + `(/\/libs?\b/) === 0`},
		"bare.html": {`<pre class="mermaid">` + diagram + `</pre>` + code, drawn + ` && ` + marked},
		"tags.html": {
			`<script src="https://cdn.jsdelivr.net/npm/mermaid@10/dist/mermaid.min.js" integrity="sha384-x"></script>` +
				`<script src="https://cdnjs.cloudflare.com/ajax/libs/highlight.js/11.9.0/highlight.min.js"></script>` +
				`<pre class="mermaid">` + diagram + `</pre>` + code + `<script>mermaid.initialize({startOnLoad: true}); hljs.highlightAll()</script>`,
			drawn + ` && ` + marked + ` && ` + loads + `(/\/lib\//) === 2`,
		},
		"notebook.html": {
			`<script src="https://cdnjs.cloudflare.com/ajax/libs/mathjax/2.7.7/latest.js?config=TeX-AMS_CHTML-full,Safe"> </script>` +
				`<script type="text/x-mathjax-config">MathJax.Hub.Config({tex2jax: {inlineMath: [["$", "$"]]}})</script><p>$\boldsymbol{x} \over y$`,
			`document.querySelector(".mjx-mfrac .MJXc-TeX-math-BI") && [...document.fonts].some((f) => f.status === "loaded")`,
		},
		"outputs.html": {
			`<script src="https://cdnjs.cloudflare.com/ajax/libs/require.js/2.1.10/require.min.js"></script><pre class="mermaid">` + diagram + `</pre>` + code +
				`<script>define("chart", [], () => "plotted"); require(["chart"], (chart) => { window.chart = chart })</script>`,
			`window.chart === "plotted" && ` + drawn + ` && ` + marked,
		},
		"layouts.html": {
			`<p>a<script type="module">import m from "https://esm.sh/mermaid@11";` +
				`const elkUrl = "https://cdnjs.cloudflare.com/ajax/libs/mermaid-layout-elk/0.1.9/mermaid-layout-elk.esm.min.mjs";` +
				`m.registerLayoutLoaders((await import(elkUrl)).default); window.drawing = (await m.render("g", "graph LR; A-->B")).svg</script>`,
			`window.drawing?.startsWith("<svg")`,
		},
		"script.html": {`<pre class="mermaid">` + diagram + `</pre><script type="module" src="app.js"></script>`, drawn},
		"module.html": {
			`<pre class="mermaid">` + diagram + `</pre><script type="module">import m from "https://esm.sh/mermaid@11"; m.run()</script>`,
			drawn + ` && ` + loads + `(/mermaid\.(esm\.)?min\.m?js$/) === 1`,
		},
	} {
		h.Write(name, c.source)
		p := h.Publish(name)
		if len(p.Warnings) > 0 {
			t.Errorf("%s: %+v", name, p.Warnings)
		}
		tab.Goto(p.URL)
		tab.Frame().Wait("!!(" + c.holds + ")")
	}
}
