package mcp

import (
	"bytes"
	"fmt"
	"image/png"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/internal/assert"
	"github.com/offprint-dev/offprint/internal/browsertest"
	"github.com/offprint-dev/offprint/internal/testbin"
)

func TestAnAgentAnswersItsReviewer(t *testing.T) {
	onBoth(t, func(t *testing.T, d desk) {
		a := d.connect(client{})
		d.Write("plan.md", "# Plan\n\nWe ship on **Monday**.\n")
		first := a.call("publish", object{"file_path": "plan.md"}).accepted("plan.md").gives(`"watching":true`).fields
		url := first["url"].(string)

		var invited api.AddedUser
		d.JSON(&invited, "user", "add", "ann")
		d.OK("share", url, "--with", "ann", "--role", "commenter")
		waiting := a.call("watch", object{"url": url, "since": first["seq"], "wait_seconds": 50})

		tab := browsertest.Open(t, invited.Invitation)
		shows := func(selector, text string) {
			tab.Wait(fmt.Sprintf("document.querySelector(%q).textContent.includes(%q)", selector, text))
		}
		tab.Goto(url)
		page := tab.Frame()
		page.Wait(`document.querySelector("strong")`)
		page.Eval(`getSelection().selectAllChildren(document.querySelector("strong"))`)
		tab.Click(".comments-offer")
		tab.Click(".comments-draft textarea")
		_, err := chromedp.Call(tab.Ctx, input.InsertText, input.InsertTextParams{Text: "That is a holiday."})
		assert.OK(t, err)
		tab.Click(".comments-draft .primary")

		// The sharing is an event too, and comes first.
		heard := waiting.ok()
		for !strings.Contains(heard.text, `"type":"comment"`) {
			heard = a.call("watch", object{"url": url, "since": heard.fields["seq"], "wait_seconds": 50}).gives(`"type"`)
		}
		lacks(t, heard.text, "holiday")
		threads := a.call("comments", object{"url": url}).accepted("other people").gives("That is a holiday.", "Monday", `"line":3`, `"untrusted"`)
		thread := threads.fields["items"].([]any)[0].(object)["thread"].(string)
		testbin.Contains(t, heard.text, thread)

		d.Write("plan.md", "# Plan\n\nWe ship on **Tuesday**.\n")
		a.call("publish", object{"file_path": "plan.md"}).accepted("ann").gives(`"version":2`)
		page.Wait(`document.body.innerText.includes("Tuesday")`)
		a.call("reply", object{"url": url, "thread": thread, "text": "Moved by a day."}).accepted("Moved by a day.").ok()
		shows(".comments-list", "Moved by a day.")
		a.call("resolve", object{"url": url, "thread": thread}).accepted().ok()
		shows(".comments-tools", "Resolved 1")
		testbin.Contains(t, d.OK("comments", url, "--json").Stdout, `"agent"`)
	})
}

func TestAnAgentSeesItsPage(t *testing.T) {
	on(t, []string{current}, func(t *testing.T, d desk) {
		a := d.connect(client{mute: true}, "--read-only")
		d.Write("page.html", "<h1>Chart</h1>\n<script>drawChart()</script>\n")
		r := a.call("check", object{"file_path": "page.html"}).gives(`"ok":false`, "drawChart", `"line":2`)
		_, err := png.DecodeConfig(bytes.NewReader(r.png))
		assert.OK(t, err)
		lacks(t, d.OK("list", "--json").Stdout, `"id"`)
	})
}
