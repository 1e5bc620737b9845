package capture

import (
	"bytes"
	"context"
	"flag"
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/offprint-dev/offprint/design"
)

var randomStories = flag.Int("stories", 40, "how many random stories to picture both on a sheet and whole")

// takeAll pictures each body in one tab, in order.
func takeAll(t *testing.T, b *Browser, bodies []string, whole bool) []Result {
	t.Helper()
	files := Source(func(_ context.Context, path string) ([]byte, error) {
		var i int
		_, _ = fmt.Sscanf(path, "%d.html", &i)
		return []byte(`<!doctype html><script>__offprintStory = Promise.resolve({ status: "ok" })</script><body>` + bodies[i]), nil
	})
	results := make([]Result, len(bodies))
	w := worker{browser: b, done: func(i int, r Result) { results[i] = r }}
	for i := range bodies {
		job := Job{URL: fmt.Sprintf("%d.html", i), Variant: design.Variant{Width: 300, Height: 500}, Files: files}
		w.todo = append(w.todo, task{Job: job, index: i, whole: whole})
	}
	if err := w.work(t.Context(), func() []task { return nil }); err != nil {
		t.Fatal(err)
	}
	return results
}

func checkSheetsChangeNothing(t *testing.T, bodies []string) {
	t.Helper()
	b := started(t)
	whole := takeAll(t, b, bodies, true)
	for i, r := range takeAll(t, b, bodies, false) {
		if r.Status != design.OK || r.Pixels != whole[i].Pixels {
			t.Errorf("%s %s: %dx%d on a sheet, and %dx%d whole, of\n%s", r.Status, r.Message, r.Width, r.Height, whole[i].Width, whole[i].Height, bodies[i])
		}
	}
}

func TestInkFarFromEveryBoxIsInThePicture(t *testing.T) {
	t.Parallel()
	var bodies []string
	for _, css := range []string{
		"p{box-shadow:0 300px red}",
		"p{box-shadow:0 30px red;scale:1 6;transform-origin:top}",
		"p{outline:2px solid red;outline-offset:200px}",
		"p{text-shadow:0 300px red}",
		"p{filter:drop-shadow(0 300px red)}",
		"p{text-decoration:underline;text-underline-offset:300px}",
		"p{-webkit-box-reflect:below 300px}",
		"p{border-image:linear-gradient(red,red) 1/2px/0 0 300px}",
		"p{height:0;padding:0;line-height:600px}",
		"p::after{content:'far';position:fixed;bottom:0}",
		"p::first-letter{text-shadow:0 300px red}",
		"p{text-decoration:underline 90px}",
		"p::first-letter{background:red;padding-bottom:100px}",
		"p::first-line{text-shadow:0 300px red}",
		"p{display:list-item;margin-left:40px}p::marker{text-shadow:0 300px red}",
		"html{background:linear-gradient(white 300px,red 0) 0 0/9px 500px no-repeat}",
		"body{margin:0;height:400px;border-bottom:1px solid}",
		"div{height:400px;background:red}",
		"div{position:fixed;inset:0;background:red;border-radius:0 0 50px}",
		"div{position:fixed;inset:0;background:red content-box;padding-bottom:90px}",
		"div{position:fixed;inset:0;background:red;clip:rect(0,300px,400px,0)}",
		"div{position:fixed;inset:0;background:red;rotate:20deg}",
		"body{margin:0;height:400px;overflow:hidden}html{overflow:hidden}div{height:500px;background:red}p{margin:0}",
		"p{box-shadow:0 30px red;zoom:6;font-size:2px;margin:0}",
		"div{height:400px;overflow:auto;resize:both}",
	} {
		bodies = append(bodies, "<style>"+css+"</style><div><p>text</p></div>")
	}
	checkSheetsChangeNothing(t, append(bodies,
		`<script>innerHeight = 2000</script><p style="position:fixed;bottom:0;margin:0">far`,
		`<script>innerHeight = 100</script><p style="margin:60px 0;line-height:90px">near<br>far`,
		`<div><template shadowrootmode="open">near<i style="position:fixed;bottom:0">far</i></template></div>`,
		`<svg width="9" height="9" overflow="visible"><path d="M0 300h90" stroke="red"/></svg>`,
		`<p>text<dialog id="d" style="margin:0">open</dialog><style>::backdrop{top:300px}</style><script>d.showModal()</script>`,
		`<p id="p"></p>text<script>p.attachShadow({ mode: "closed" }).innerHTML = '<i style="position:fixed;bottom:0">far'</script>`,
		`<input type="range"><style>input{appearance:none}::-webkit-slider-thumb{translate:0 300px}</style>`))
}

func TestAWaitingStoryIsNotDisturbed(t *testing.T) {
	t.Parallel()
	const noisy = `<p>next<script>localStorage.k = 1; new BroadcastChannel("c").postMessage(1); for (let i = 0; i < top.length; i++) top[i].postMessage(1)</script>`
	var bodies []string
	for _, script := range []string{
		`onblur = onstorage = onmessage = change`,
		`new BroadcastChannel("c").onmessage = change`,
		`p.tabIndex = 0; p.focus()`,
		`getSelection().selectAllChildren(p)`,
		`new IntersectionObserver(([e]) => { p.textContent = e.isIntersecting }).observe(document.querySelector("div"))`,
	} {
		bodies = append(bodies, `<p id="p">text</p><div style="margin-top:300px"></div><script>const change = () => p.remove();`+script+`</script>`, noisy)
	}
	checkSheetsChangeNothing(t, bodies)
}

func TestNeighboursOnASheetLeaveNoTrace(t *testing.T) {
	t.Parallel()
	const tall = `<p style="height:250px">text`
	checkSheetsChangeNothing(t, []string{
		`<p>text`, `<p>over<script>top.document.documentElement.style.filter = "invert()"</script>`,
		tall + `<script>onpagehide = () => document.cookie = "k=1"</script>`, tall, `<p>cookie: <script>document.write(document.cookie)</script>`,
	})
}

func TestAStoryThatStirsWhileWaitingIsTakenAgain(t *testing.T) {
	t.Parallel()
	// The next story sets it off, as something in real time could.
	const next = `<p>next<script>for (let i = 0; i < top.length; i++) top[i].stir?.()</script>`
	checkSheetsChangeNothing(t, []string{`<p id="p">text<script>stir = () => p.remove()</script>`, next})
}

func TestRandomStoriesLookTheSameOnASheet(t *testing.T) {
	t.Parallel()
	declarations := rapid.SampledFrom(strings.Split(`height:%dpx;margin-top:%dpx;padding:%dpx 0;width:%dpx;font-size:%dpx;line-height:%dpx;`+
		`background:#%03d;background:linear-gradient(#%03d,blue);border:1px solid #%03d;border-radius:%dpx;opacity:.%d;`+
		`box-shadow:0 %dpx 9px red;box-shadow:0 0 %dpx red;outline:%dpx dotted;translate:0 %d.5px;rotate:%ddeg;scale:1.%d;`+
		`position:absolute;position:fixed;bottom:%dpx;min-height:100vh;overflow:hidden;overflow:auto;display:flex;align-items:center;display:contents;`+
		`float:left;visibility:hidden;will-change:transform;mix-blend-mode:difference;writing-mode:vertical-rl`, ";"))
	stories := rapid.Custom(func(t *rapid.T) string {
		var body strings.Builder
		for range rapid.IntRange(1, 3).Draw(t, "depth") {
			style := strings.Join(rapid.SliceOfN(declarations, 1, 4).Draw(t, "style"), ";")
			n := rapid.IntRange(0, 130).Draw(t, "length")
			style = strings.NewReplacer("%d", fmt.Sprint(n), "%03d", fmt.Sprintf("%03d", n)).Replace(style)
			fmt.Fprintf(&body, `<%s style="%s">%s`, rapid.SampledFrom([]string{"div", "span", "button", "li"}).Draw(t, "tag"), style,
				rapid.SampledFrom([]string{"", "text", "<input>"}).Draw(t, "content"))
		}
		return body.String()
	})
	bodies := make([]string, *randomStories)
	for i := range bodies {
		bodies[i] = stories.Example(i)
	}
	checkSheetsChangeNothing(t, bodies)
}

func TestSmallStoriesCanShareAScreenshot(t *testing.T) {
	t.Parallel()
	tab, err := started(t).tab()
	if err != nil {
		t.Fatal(err)
	}
	defer tab.close()
	const page = `<!doctype html><script>__offprintStory = Promise.resolve({ status: "ok" })</script>
		<body style="margin:0;background:#eee"><div style="height:100vh;display:grid;place-items:center;background:navy"><p style="height:20px">text`
	s, err := tab.show(t.Context(), Job{URL: "a.html", Variant: design.Variant{Width: 300, Height: 500}}, page)
	if want := (band{Top: 224, Height: 52}); err != nil || s.Band != want || !s.Waits {
		t.Errorf("got %+v, %v", s, err)
	}
}

func TestInkAcrossACutIsNoticed(t *testing.T) {
	rows := make(picture, 20)
	for y := range rows {
		rows[y] = []byte{9, 9, 9}
	}
	rows[18] = []byte{0, 0, 0}
	if (band{Top: 10, Height: 20}).restore(rows, 50) != nil {
		t.Error("rows below the band were guessed")
	}
	if whole := (band{Top: 30, Height: 20}).restore(rows, 50); len(whole) != 50 || !bytes.Equal(whole[48], rows[18]) || !bytes.Equal(whole[0], rows[0]) {
		t.Errorf("at the viewport's edge: %v", whole)
	}
}
