package viewer_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/client"
	"github.com/offprint-dev/offprint/internal/assert"
	"github.com/offprint-dev/offprint/internal/browsertest"
	"github.com/offprint-dev/offprint/internal/designtest"
	"github.com/offprint-dev/offprint/internal/testserver"
)

// audit runs axe-core once every animation has ended, and lists what it rates serious or worse.
const audit = `Promise.allSettled(document.getAnimations().map((a) => a.finish()))
	.then(() => axe.run({iframes: false, resultTypes: ["violations"]}))
	.then(({violations}) => violations
		.filter(({impact}) => impact === "serious" || impact === "critical")
		.map(({id, nodes}) => id + ": " + nodes[0].html + " " + nodes[0].failureSummary).join("\n"))`

func TestAxeFindsNothingSerious(t *testing.T) {
	axe, err := os.ReadFile(filepath.Join(designtest.Root(), "node_modules", "axe-core", "axe.min.js"))
	assert.OK(t, err)
	decision, err := os.ReadFile(filepath.Join(designtest.Root(), "examples", "decision.md"))
	assert.OK(t, err)
	s := testserver.Start(t)
	decides := func(m *artifact.Manifest) { m.Capabilities.Decisions = true }
	id := s.Publish(t, "", "a.md", map[string]string{"a.md": "# First"}).ID
	p := s.Publish(t, id, "a.md", map[string]string{"a.md": string(decision)}, decides)
	colleague, _ := s.User(t, "colleague")
	s.Share(t, id, "colleague", artifact.RoleCommenter)
	thread, err := client.Call(t.Context(), colleague, api.AddComment, api.AddCommentInput{Target: api.Target{Artifact: id}, Text: "Why?"})
	assert.OK(t, err)
	project := forms(t, 80).publish(s, "")
	workflow := testserver.RunInput("report", "")
	workflow.Phases = []string{"Research"}
	run, err := client.Call(t.Context(), s.Client, api.SubmitRun, workflow)
	assert.OK(t, err)

	tab := browsertest.Open(t, p.OpenURL)
	for _, screen := range []struct{ name, url, item, shows string }{
		{"list", s.Core.Site.URL("/"), "", ".row"},
		{"comments", thread.URL, "", ".drawer textarea, .drawer button.button:not(.square)"},
		{"decisions", p.URL + "?decision=index", "", ".drawer-body *"},
		{"sharing", p.URL + "?share=1", "", "dialog select"},
		{"data", p.URL, "Data", ".drawer-body *"},
		{"assets", p.URL, "Assets", ".drawer-body *"},
		{"webhooks", p.URL, "Webhooks", "dialog input"},
		{"source", p.URL + "?view=source", "", "#view a"},
		{"changes", p.URL + "?view=changes", "", "#view details"},
		{"editor", s.Core.Site.URL("/edit/" + id), "", "textarea"},
		{"runs", s.Core.Site.URL("/runs"), "", ".run-row"},
		{"run", run.URL, "", ".run-phases summary"},
		{"settings", s.Core.Site.URL("/settings"), "", "#view button"},
		{"gallery", project.URL, "", "#view a"},
		{"not found", s.Core.Site.ArtifactURL(artifact.NewID()), "", ".message"},
	} {
		tab.Goto(screen.url)
		if screen.item != "" {
			tab.Click(`[aria-label="More actions"]`)
			tab.Wait(fmt.Sprintf(`![...document.querySelectorAll("[role=menuitem]")].find((i) => i.textContent.startsWith(%q)).click()`, screen.item))
		}
		tab.Wait(fmt.Sprintf("!!document.querySelector(%q)", screen.shows))
		tab.Eval(string(axe) + ";0")
		for _, scheme := range []string{"light", "dark"} {
			features := []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}}
			assert.OK(t, chromedp.FromContext(tab.Ctx).Target.Call(tab.Ctx, emulation.SetEmulatedMedia.Method, emulation.SetEmulatedMediaParams{Features: features}, nil))
			if found := tab.Text(audit); found != "" {
				t.Errorf("%s, %s:\n%s", screen.name, scheme, found)
			}
		}
	}
}
