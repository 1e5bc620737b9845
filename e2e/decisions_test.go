package e2e

import (
	"encoding/json"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/internal/browsertest"
	"github.com/offprint-dev/offprint/internal/testbin"
)

// decide answers through the card and the panel, as a person does.
func decide(tab *browsertest.Tab, id string, options ...string) {
	item := `.decision[data-decision="` + id + `"] `
	tab.Frame().Click(`[data-decision="` + id + `"] button`)
	tab.Wait(`document.activeElement.dataset.decision === "` + id + `" && document.querySelector('` + item + `input:enabled')`)
	for _, option := range options {
		tab.Click(item + `input[value="` + option + `"]`)
	}
	tab.Eval(`document.querySelector('` + item + `textarea').value = "<b>because</b>"`)
	tab.Eval(`document.querySelector('` + item + `.primary').click()`) // no person's click, so it must not count
	tab.Eval(`document.querySelector('` + item + `textarea').value += "!"`)
	tab.Click(item + ".primary")
}

func TestTwoPeopleDecideWhileACommandWaits(t *testing.T) {
	h := testbin.NewHome(t, bins)
	example, err := os.ReadFile("../examples/decision.md")
	if err != nil {
		t.Fatal(err)
	}
	h.Write("plan.md", "---\ncapabilities: [data]\n---\n"+string(example))
	p := h.Publish("plan.md")
	var invited api.AddedUser
	h.JSON(&invited, "user", "add", "ann")
	h.OK("share", "plan.md", "--with", "ann")
	waiting := h.Start("decisions", "plan.md", "--wait", "--json")
	if e := h.Fails(1, "decisions", "plan.md", "--wait", "--timeout", "50ms"); e.Code != "timeout" || !strings.Contains(e.Message, "index, first-release") {
		t.Errorf("the timeout says %q", e.Message)
	}

	owner, ann := browsertest.Open(t, p.OpenURL), browsertest.Open(t, invited.Invitation)
	ann.Goto(p.URL)
	page := owner.Frame()
	page.Wait(`document.querySelectorAll("[data-status=open]").length === 2`)
	if got := page.Text(`offprint.data().then((d) => JSON.stringify(d.items.map((e) => e.data.days)))`); got != "[5,22]" {
		t.Errorf("the page got the data %s", got)
	}

	// A page can neither answer, nor open the panel unclicked.
	page.Eval(`document.querySelector("[data-decision] button").click()`)
	page.Eval(`offprint.decisions.list()`)
	if owner.Eval(`!!document.querySelector(".decision")`) == true {
		t.Error("the page opened the panel by itself")
	}
	// The panel's words are the source's, and its controls are dead when they appear.
	ann.Frame().Wait(`document.querySelector("[data-status=open] p").textContent = "Free lunch?"`)
	ann.Eval(`new MutationObserver(() => { const b = document.querySelector(".decision .primary"); if (b) window.held ??= b.disabled })
		.observe(document.body, {subtree: true, childList: true})`)
	decide(ann, "index", "engine")
	ann.Wait(`window.held && document.querySelector(".decision[data-status=resolved] h3").textContent.startsWith("Where should")`)
	page.Wait(`document.querySelector("[data-chosen]").dataset.option === "engine" && document.body.innerText.includes("Decided by ann")`)
	h.OK("decisions", "plan.md", "--wait", "--id", "index")

	h.OK("stop")
	h.OK("list") // starts it again
	owner.Goto(p.URL)
	decide(owner, "first-release", "Help articles", "Products")

	var got api.Decisions
	waiting.Next(&got)
	if result := waiting.Wait(); result.Exit != 0 || len(got.Items) != 2 {
		t.Fatalf("the command ended with %+v, %+v", result, got)
	}
	first, second := got.Items[0].Answer, got.Items[1].Answer
	if first.By.Name != "ann" || first.Note != "<b>because</b>!" || !slices.Equal(second.Choices, []string{"Products", "Help articles"}) {
		text, _ := json.Marshal(got)
		t.Errorf("the command printed %s", text)
	}
	ann.Wait(`document.querySelectorAll(".decision[data-status=resolved]").length === 2 && document.querySelector(".decision button:enabled")`)
	ann.Click(".decision button")
	page.Wait(`document.querySelector("[data-decision=index]").dataset.status === "open"`)
}
