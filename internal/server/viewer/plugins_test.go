package viewer_test

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/internal/assert"
	"github.com/offprint-dev/offprint/internal/browsertest"
	"github.com/offprint-dev/offprint/internal/designtest"
	"github.com/offprint-dev/offprint/internal/plugintesting"
	"github.com/offprint-dev/offprint/internal/testserver"
	"github.com/offprint-dev/offprint/plugin"
)

var pluginShots = flag.String("plugin-shots", "", "save screenshots of the plugins' screens in this `folder`")

const signoffPanel = "\ufeff" + `<!doctype html><html lang="en"><title>Sign-off</title><p id="who">…</p><button>Approve</button>
<script>offprint.call("GET", "state?q=1").then((r) => (who.textContent = "Café: " + r.who))</script>`

func addSignoff(t *testing.T, s *testserver.Server) {
	p := plugin.New()
	p.HandleHTTP(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		who := plugin.HostOf(r).Identity()
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(map[string]string{"who": who.Caller.User.Name + " " + who.Artifact + " " + r.URL.RawQuery})
	}))
	plugin.Handle(p, plugin.OnAction, func(ctx context.Context, h *plugin.Host, _ plugin.ActionCall) (plugin.ActionResult, error) {
		config, err := plugin.Config[map[string]any](ctx, h)
		if err == nil && config["token"] != "hunter2-token" {
			err = errors.New("the token is wrong")
		}
		return plugin.ActionResult{Message: fmt.Sprintf("<b>%v</b> days", config["days"])}, err
	})
	plugintesting.Add(t, s, plugin.Manifest{
		ID: "signoff", Name: "Sign-off", Description: "Collects approvals before a page goes out.", Access: artifact.RoleCommenter,
		Config: []plugin.Setting{
			{Key: "token", Title: "API token", Description: "From the approval system.", Secret: true},
			{Key: "days", Title: "Days to wait", Type: plugin.TypeNumber, Default: json.RawMessage("3")},
			{Key: "remind", Title: "Send reminders", Type: plugin.TypeBoolean},
		},
		Actions: []plugin.Action{{Name: "test", Title: "Test"}}, Panel: &plugin.Panel{Title: "Sign-off", File: "panel.html"},
		Routes:   []plugin.Route{{Path: "state", Methods: []string{"GET"}}, {Path: "approve", Role: artifact.RoleEditor}},
		Webhooks: []plugin.Webhook{{Path: "hook", Access: plugin.AccessAnonymous}},
	}, p, map[string]string{"panel.html": signoffPanel})
}

func emulate[P any](t *testing.T, tab *browsertest.Tab, method string, params P) {
	assert.OK(t, chromedp.FromContext(tab.Ctx).Target.Call(tab.Ctx, method, params, nil))
}

func prefer(t *testing.T, tab *browsertest.Tab, scheme string) {
	features := []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}}
	emulate(t, tab, emulation.SetEmulatedMedia.Method, emulation.SetEmulatedMediaParams{Features: features})
}

// inspectScreen runs axe in the light on a desktop, and in the dark on a phone.
func inspectScreen(t *testing.T, tab *browsertest.Tab, name string) {
	axe, err := os.ReadFile(filepath.Join(designtest.Root(), "node_modules", "axe-core", "axe.min.js"))
	assert.OK(t, err)
	tab.Eval(string(axe) + ";0")
	for _, look := range []struct {
		scheme string
		width  int64
	}{{"dark", 380}, {"light", 1100}} {
		prefer(t, tab, look.scheme)
		emulate(t, tab, emulation.SetDeviceMetricsOverride.Method, emulation.SetDeviceMetricsOverrideParams{Width: look.width, Height: 900, DeviceScaleFactor: 1})
		if found := tab.Text(audit); found != "" || tab.Eval(`view.scrollWidth > view.clientWidth`) == true {
			t.Errorf("%s, %v, overflows or has:\n%s", name, look, found)
		}
		if *pluginShots != "" {
			tab.Screenshot(filepath.Join(*pluginShots, name+"-"+look.scheme+".png"))
		}
	}
}

func TestAPanelReachesOnlyItsOwnRoutes(t *testing.T) {
	s := testserver.Start(t)
	addSignoff(t, s)
	page := s.Publish(t, "", "a.md", map[string]string{"a.md": "# Plan"})
	if _, _, body := get(t, s, "/a/"+page.ID, s.Token); !strings.Contains(body, page.ID) || strings.Contains(body, "panel") {
		t.Errorf("with no panel enabled: %s", body)
	}
	plugintesting.Start(t, s, "signoff")
	ann, token := s.User(t, "ann")
	for path, want := range map[string]int{"/panels/" + page.ID + "/signoff": 404, "/plugins": 403, "/plugins/signoff": 403} {
		if status, _, _ := get(t, s, path, token); status != want {
			t.Errorf("%s: %d", path, status)
		}
	}
	s.Share(t, page.ID, "ann", artifact.RoleCommenter)
	tab := browsertest.Open(t, s.SignInURL(t, ann, page.ID))
	tab.Click(`[aria-label="More actions"]`)
	if tab.Eval(`performance.getEntriesByType("resource").some((r) => r.name.includes("panel"))`) == true {
		t.Error("the panel was loaded before it was opened")
	}
	tab.Wait(`![...document.querySelectorAll("[role=menuitem]")].find((i) => i.textContent === "Sign-off").click()`)
	tab.Wait(`!!document.querySelector("plugin-panel iframe")`)
	panel := tab.Frame()
	waitText(panel, "#who", "Café: ann "+page.ID+" q=1")
	for script, want := range map[string]string{
		`origin`: "null",
		`offprint.call("POST", "approve").catch((e) => e.code)`:                 string(artifact.CodeForbidden),
		`offprint.call("POST", "state").catch((e) => e.code)`:                   "not_found",
		`offprint.call("POST", "hook").catch((e) => e.code)`:                    "not_found",
		`offprint.call("POST", "../../v1/artifacts.list").catch((e) => e.code)`: "not_found",
		`fetch("/static/icon.svg", {mode: "no-cors"}).catch(() => "blocked")`:   "blocked",
	} {
		if got := panel.Text(script); got != want {
			t.Errorf("%s gives %s", script, got)
		}
	}
	prefer(t, tab, "dark")
	panel.Wait(`offprint.theme === "dark" && document.documentElement.dataset.theme === "dark"`)
	inspectScreen(t, tab, "panel")
	panel.Eval(`setTimeout(() => { location = "/static/icon.svg" })`)
	waitText(&tab.Document, "plugin-panel", "was stopped")
	if cover := tab.Text(`document.querySelector(".cover")?.textContent ?? ""`); cover != "" {
		t.Errorf("the artifact was blamed for its panel's navigation: %s", cover)
	}
}

func TestTheAdministratorsScreen(t *testing.T) {
	s := testserver.Start(t)
	addSignoff(t, s)
	broken := plugin.New()
	plugin.Handle(broken, plugin.PreStart, func(context.Context, *plugin.Host, api.None) (api.None, error) {
		return api.None{}, errors.New("the <i>mirror</i> is not set up")
	})
	plugintesting.Add(t, s, plugin.Manifest{ID: "mirror", Name: "Mirror"}, broken)
	tab := browsertest.Open(t, s.Publish(t, "", "a.md", map[string]string{"a.md": "# Plan"}).OpenURL)
	tab.Goto(s.Core.Site.URL("/plugins"))
	tab.Click("#switch-mirror")
	tab.Click("dialog .primary")
	waitText(&tab.Document, ".plugin-rows", "the <i>mirror</i> is not set up")
	inspectScreen(t, tab, "list")

	tab.Goto(s.Core.Site.URL("/plugins/signoff"))
	tab.Click(".plugin-buttons button")
	waitText(&tab.Document, ".plugin-outcome", "the token is wrong")
	tab.Wait(`document.getElementById("setting-token")`)
	tab.Eval(`for (const [key, value] of [["token", "hunter2-token"], ["days", "5"]])
		Object.assign(document.getElementById("setting-" + key), {value}).dispatchEvent(new Event("input"))`)
	tab.Click("form .primary")
	tab.Wait(`document.getElementById("setting-token").placeholder.startsWith("Saved") && !document.getElementById("setting-token").value`)
	tab.Click(".plugin-buttons button")
	waitText(&tab.Document, ".plugin-outcome", "<b>5</b> days")
	waitText(&tab.Document, "h1", "disabled")
	waitText(&tab.Document, ".plugin-head", "/api/plugins/signoff/hook")
	tab.Click("#switch-signoff")
	waitText(&tab.Document, "dialog", "Anyone can call it")
	tab.Click("dialog .primary")
	waitText(&tab.Document, ".plugin-head", "commenter on every artifact")
	waitText(&tab.Document, "h1", "healthy")
	tab.Wait(`!!document.querySelector(".plugin-log time")`)
	inspectScreen(t, tab, "plugin")
	tab.Click("#switch-signoff")
	waitText(&tab.Document, "h1", "disabled")
}
