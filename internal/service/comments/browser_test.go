package comments_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/internal/browsertest"
	"github.com/offprint-dev/offprint/internal/server"
	"github.com/offprint-dev/offprint/internal/testserver"
)

const (
	marked = `[...CSS.highlights.values()].flatMap((ranges) => [...ranges]).map(String).join()`
	report = "# Report\n\nCosts grew by a little.\n\nSales **grew** by\n12% in May.\n\n<canvas id=chart width=200 height=60></canvas>\n"
)

func waitText(tab *browsertest.Tab, selector, text string) {
	tab.Wait(fmt.Sprintf("document.querySelector(%q).textContent.includes(%q)", selector, text))
}

func write(t *testing.T, tab *browsertest.Tab, box, text string) {
	t.Helper()
	tab.Click(box + " textarea")
	if _, err := chromedp.Call(tab.Ctx, input.InsertText, input.InsertTextParams{Text: text}); err != nil {
		t.Fatal(err)
	}
}

func TestTwoPeople(t *testing.T) {
	s := testserver.Start(t)
	p := s.Publish(t, "", "report.md", map[string]string{"report.md": report, "docs/index.md": strings.Repeat("Filler.\n\n", 90) + "The end."})
	target := api.Target{Artifact: p.ID}
	annsClient, _ := s.User(t, "ann")
	s.Share(t, p.ID, "ann", artifact.RoleCommenter)
	owner, ann := browsertest.Open(t, p.OpenURL), browsertest.Open(t, s.SignInURL(t, annsClient, p.ID))
	owner.Click(".comments-toggle")
	owner.Frame().Wait(`document.querySelector("strong")`)

	ann.Frame().Wait(`document.querySelector("strong")`)
	before := ann.Frame().Text(`document.documentElement.outerHTML`)
	ann.Frame().Eval(`(({firstChild, nextSibling}) => getSelection().setBaseAndExtent(firstChild, 0, nextSibling, 3))(document.querySelector("strong"))`)
	ann.Click(".comments-offer")
	write(t, ann, ".comments-draft", "Per <i>month</i>, @owner?")
	ann.Click(".comments-draft .primary")
	waitText(owner, ".comments-list", "Per <i>month</i>, @owner?")
	owner.Frame().Wait(marked + ` === "grew by"`)
	equal(t, ann.Frame().Text(`document.documentElement.outerHTML`), before)
	first := testserver.Call(t, s.Client, api.ListThreads, api.ListThreadsInput{Target: target}).Items[0]
	equal(t, first.Line, 5)

	// A draft outlasts another's reply and a new version, and the highlight follows its text.
	write(t, owner, ".comments-reply", "Per year")
	testserver.Call(t, annsClient, api.Reply, api.ReplyInput{ThreadInput: api.ThreadInput{Target: target, Thread: first.ID}, Text: "Or week?"})
	waitText(owner, ".comments-list", "Or week?")
	files := map[string]string{"report.md": "An opening.\n\n" + report, "docs/index.md": strings.Repeat("Filler.\n\n", 90) + "The end."}
	s.Publish(t, p.ID, "report.md", files)
	owner.Frame().Wait(`document.body.innerText.includes("opening") && ` + marked + ` === "grew by"`)
	owner.Wait(`document.activeElement.value === "Per year"`)
	owner.Click(".comments-reply .primary")
	waitText(ann, ".comments-list", "Per year")

	owner.Click(".comments-toggle")
	owner.Frame().Click("strong")
	waitText(owner, ".comments-thread[aria-current]", "Per year")

	ann.Frame().Wait(`document.body.innerText.includes("opening")`)
	ann.Click(".comments-tools > [aria-pressed]")
	ann.Frame().Wait(`(document.querySelector("canvas").dispatchEvent(new Event("pointerover", {cancelable: true})) === false)`)
	ann.Frame().Click("canvas")
	write(t, ann, ".comments-draft", "Empty chart")
	ann.Click(".comments-draft .primary")
	waitText(owner, ".comments-list", "Empty chart")
	owner.Frame().Wait(`getComputedStyle(document.querySelector("canvas")).outlineStyle === "solid"`)

	files["report.md"] = "# Report\n\nCosts grew by a little.\n"
	s.Publish(t, p.ID, "report.md", files)
	waitText(ann, ".comments-thread:has(.comments-outdated) q", "grew by")
	ann.Click(`[aria-label="Resolve"]`)
	waitText(owner, ".comments-tools", "Resolved 1")
	ann.Click(`.comments-list [aria-label="Edit"]`)
	write(t, ann, ".comments-list .comments-composer", " still")
	ann.Click(".comments-list .primary")
	waitText(owner, ".comments-list", "Empty chart still")
	ann.Click(`.comments-list [aria-label="Delete"]`)
	ann.Click("dialog .danger")
	waitText(owner, ".comments-list", "No open comments")

	// A link leads to the thread's page and place, and a viewer can only read.
	far := testserver.Call(t, s.Client, api.AddComment, api.AddCommentInput{Target: target, Text: "Abrupt", Anchor: api.Anchor{Quote: "The end"}})
	s.Share(t, p.ID, "ann", artifact.RoleViewer)
	ann.Wait(`!document.querySelector(".drawer") && document.querySelector(".comments-toggle")`)
	ann.Goto(far.URL)
	waitText(ann, ".comments-thread[aria-current]", "Abrupt")
	ann.Frame().Wait(`scrollY > 1000 && ` + marked + ` === "The end"`)
	ann.Wait(`!document.querySelector(".comments-list textarea, [aria-label=Resolve]")`)
}

func TestASelectionIsOfferedOnce(t *testing.T) {
	s := testserver.Start(t)
	tab := browsertest.Open(t, s.Publish(t, "", "report.md", map[string]string{"report.md": report}).OpenURL)
	page := tab.Frame()
	page.Wait(`document.querySelector("strong")`)
	page.Eval(`getSelection().selectAllChildren(document.querySelector("strong"))`)
	tab.Click(".comments-offer")
	tab.Wait(`document.querySelector(".comments-draft")`)
	tab.Eval(`window.offers = 0; new MutationObserver((changes) => {
		offers += changes.filter((c) => c.addedNodes[0]?.matches?.(".comments-offer")).length
	}).observe(document.body, {childList: true, subtree: true})`)
	// The steps are spaced because the page merges reports that come close together.
	page.Eval(`dispatchEvent(new Event("resize"));
		setTimeout(() => getSelection().removeAllRanges(), 200);
		setTimeout(() => getSelection().selectAllChildren(document.querySelector("h1")), 400);
		setTimeout(() => { window.done = true }, 600)`)
	page.Wait(`window.done`)
	tab.Wait(`document.querySelector(".comments-offer")`)
	equal(t, tab.Text(`String(offers)`), "1")
}

// With one host the frame's origin is opaque.
func TestScriptedText(t *testing.T) {
	s := testserver.Start(t, func(c *server.Config) { c.SingleHost = true })
	p := s.Publish(t, "", "app.html", map[string]string{"app.html": `<p></p><script>
		const draw = () => { document.querySelector("p").innerHTML = "Total:\n  <b>cafe\u0301 " + 6 * 7 + "</b> cups" }
		draw()
	</script>`})
	tab := browsertest.Open(t, p.OpenURL)
	tab.Frame().Wait(`document.querySelector("b")`)
	tab.Frame().Eval(`getSelection().selectAllChildren(document.querySelector("b"))`)
	tab.Click(".comments-offer")
	write(t, tab, ".comments-draft", "So many?")
	tab.Click(".comments-draft .primary")
	waitText(tab, ".comments-list", "So many?")
	thread := testserver.Call(t, s.Client, api.ListThreads, api.ListThreadsInput{Target: api.Target{Artifact: p.ID}}).Items[0]
	equal(t, []any{thread.Quote, thread.Outdated}, []any{"café 42", false})
	tab.Frame().Eval(`draw()`)
	tab.Frame().Wait(marked + ` === "cafe\u0301 42"`)
}

func TestGuestInGallery(t *testing.T) {
	s := testserver.Start(t)
	p := publishProject(t, s, "", catalog)
	guest := browsertest.Open(t, s.Link(t, p.ID, artifact.RoleCommenter))
	guest.Click(`[data-component="Button"]`)
	guest.Click(".story .comments-mark")
	write(t, guest, ".comments-draft", "Too pale")
	guest.Click(".comments-draft .primary")
	guest.Wait(`document.querySelector("dialog input")`)
	guest.Do(chromedp.KeyEvent("Gil\r"))
	waitText(guest, ".comments-list", "Gil")
	waitText(guest, ".story .comments-mark", "1")
	thread := testserver.Call(t, s.Client, api.ListThreads, api.ListThreadsInput{Target: api.Target{Artifact: p.ID}}).Items[0]
	equal(t, []any{thread.File, thread.Messages[0].Guest}, []any{"src/Button.stories.tsx", true})

	guest.Goto(thread.URL)
	waitText(guest, ".comments-thread[aria-current]", "Too pale")
	waitText(guest, ".story.linked", "Primary")
}
