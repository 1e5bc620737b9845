package sharing_test

import (
	"fmt"
	"testing"

	"github.com/offprint-dev/offprint/internal/browsertest"
	"github.com/offprint-dev/offprint/internal/testserver"
)

func waitText(d *browsertest.Document, selector, text string) {
	d.Wait(fmt.Sprintf("document.querySelector(%q).textContent.includes(%q)", selector, text))
}

func labelled(label string) string { return fmt.Sprintf("[aria-label=%q]", label) }

func choose(tab *browsertest.Tab, label, value string) {
	tab.Eval(fmt.Sprintf(`Object.assign(document.querySelector(%q), {value: %q}).dispatchEvent(new Event("change"))`, labelled(label), value))
}

func TestTwoPeopleFromRequestToRemoval(t *testing.T) {
	s := testserver.Start(t)
	id := publish(t, s, "", "# One").Artifact
	address := s.Core.Site.ArtifactURL(id)
	ana, _ := s.User(t, "ana")
	owner, other := browsertest.Open(t, s.SignInURL(t, s.Client, id)), browsertest.Open(t, s.SignInURL(t, ana, ""))

	other.Goto(address)
	other.Click(".share-request")
	waitText(&other.Document, ".message", "has been asked")
	owner.Click("[data-notice=requests] .button")
	owner.Click(labelled("Allow ana"))
	owner.Wait(fmt.Sprintf("document.querySelector(%q).value === 'commenter'", labelled("Role of ana")))

	other.Goto(s.Core.Site.URL("/?scope=shared"))
	waitText(&other.Document, ".row-owner", "owner")
	other.Click(".row")
	waitText(other.Frame(), "h1", "One")
	if tabs := other.Text(`document.querySelector(".tabs").textContent + !!document.querySelector(".picker")`); tabs != "PageSourcefalse" {
		t.Errorf("a commenter is offered %s", tabs)
	}
	publish(t, s, id, "# Two")
	waitText(other.Frame(), "h1", "Two")

	choose(owner, "Role of ana", "editor")
	waitText(&other.Document, ".tabs", "Changes")
	choose(owner, "Role of ana", "")
	waitText(&other.Document, "#view", "No longer available")

	// Signed out, the same browser is the public, and then a guest.
	other.Eval(`fetch("/api/v1/signin.end", {method: "POST"}).then(() => true)`)
	choose(owner, "The public", "viewer")
	owner.Wait(fmt.Sprintf("document.querySelector(%q)", labelled("The public")+" [value=viewer][selected]"))
	owner.Click(labelled("Create link"))
	owner.Wait(`document.querySelector(".share-secret input")`)
	other.Goto(address)
	waitText(other.Frame(), "h1", "Two")
	publish(t, s, id, "# Three")
	waitText(other.Frame(), "h1", "Three")
	other.Goto(owner.Text(`document.querySelector(".share-secret input").value`))
	other.Wait(`JSON.parse(document.getElementById("boot").textContent).guest`)
	waitText(other.Frame(), "h1", "Three")
}
