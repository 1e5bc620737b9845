package edits_test

import (
	"fmt"
	"testing"

	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/internal/browsertest"
	"github.com/offprint-dev/offprint/internal/testserver"
)

func TestTwoPeopleEditAtOnce(t *testing.T) {
	s := testserver.Start(t)
	p := s.Publish(t, "", "a.md", map[string]string{"a.md": "# Plan\n\nfirst\n\nmiddle\n\nlast\n"})
	colleague, _ := s.User(t, "colleague")
	s.Share(t, p.ID, "colleague", artifact.RoleEditor)
	open := func(link string) *browsertest.Tab {
		tab := browsertest.Open(t, link)
		tab.Click(`[aria-label="More actions"]`)
		tab.Click(`.menu a[href*="/edit/"]`)
		tab.Wait(`document.querySelector("textarea").value.includes("middle")`)
		return tab
	}
	change := func(tab *browsertest.Tab, pattern, text string) {
		tab.Eval(fmt.Sprintf(`((a) => { a.value = a.value.replace(%s, %q); a.dispatchEvent(new Event("input")) })(document.querySelector("textarea"))`, pattern, text))
	}
	shows := func(tab *browsertest.Tab, text string) {
		tab.Wait(fmt.Sprintf(`(document.body.innerText + document.querySelector("textarea").value).includes(%q)`, text))
	}
	one, two := open(p.OpenURL), open(s.SignInURL(t, colleague, p.ID))
	shows(two, "Also editing: owner")

	change(one, "/first/", "**one's**")
	one.Frame().Wait(`document.querySelector("strong").textContent === "one's"`)
	change(two, "/last/", "two's")
	one.Click("#save")
	shows(two, "Saving will merge")
	two.Click("#save")
	shows(two, "merged with newer changes")
	shows(one, "two's")

	change(one, "/middle/", "left")
	change(two, "/middle/", "right")
	one.Click("#save")
	shows(one, "Saved as version 4")
	two.Click("#save")
	shows(two, "changed the same lines")
	two.Goto(two.Text("location.href"))
	shows(two, "right\n=======\nleft")
	change(two, "/<<<.*>>>.*?\\n/s", "both\n")
	two.Click("#save")
	shows(two, "Saved as version 5")
	if got := source(t, s, p.ID, "a.md"); got != "# Plan\n\n**one's**\n\nboth\n\ntwo's\n" {
		t.Errorf("the page is %q", got)
	}
}
