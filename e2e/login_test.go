package e2e

import (
	"encoding/json"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"testing"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/internal/assert"
	"github.com/offprint-dev/offprint/internal/browsertest"
	"github.com/offprint-dev/offprint/internal/home"
	"github.com/offprint-dev/offprint/internal/testbin"
)

// logIn runs a command's login, clicks a button on the screen that it names, and returns its exit code.
func logIn(t *testing.T, h *testbin.Home, tab *browsertest.Tab, program, server, button string) int {
	t.Helper()
	cmd := h.Command(program, "login", server, "--json")
	stderr, err := cmd.StderrPipe()
	assert.OK(t, err)
	assert.OK(t, cmd.Start())
	var asked struct {
		URL  string `json:"verification_url"`
		Code string `json:"user_code"`
	}
	assert.OK(t, json.NewDecoder(stderr).Decode(&asked))
	tab.Goto(asked.URL)
	tab.Wait(`document.querySelector(".device-code").textContent === ` + strconv.Quote(asked.Code))
	tab.Wait(`document.querySelector(".device").textContent.includes("` + program + ` on ")`)
	tab.Click(".device .actions " + button)
	_ = cmd.Wait() // the exit code says how it ended
	return cmd.ProcessState.ExitCode()
}

func TestLogInAndOut(t *testing.T) {
	host := newHome(t)
	_, server := host.Serve("--listen", "127.0.0.1:0")
	var invited api.AddedUser
	host.JSON(&invited, "user", "add", "ada")
	tab := browsertest.Open(t, invited.Invitation)
	tab.Wait(`document.querySelector(".avatar") !== null`)

	laptop := testbin.NewHome(t, bins)
	if exit := logIn(t, laptop, tab, "publisher", server, ":first-child"); exit != 4 {
		t.Fatalf("a denied login exits with %d", exit)
	}
	if exit := logIn(t, laptop, tab, "designsync", server, ".primary"); exit != 0 {
		t.Fatalf("an approved login exits with %d", exit)
	}
	info, err := os.Stat(filepath.Join(laptop.Dir, "logins.json"))
	assert.OK(t, err)
	if runtime.GOOS != "windows" && info.Mode().Perm() != 0o600 {
		t.Errorf("the token's file has the mode %s", info.Mode())
	}

	laptop.Write("a.md", "# Plan")
	if p := laptop.With("OFFPRINT_AGENT=1").Publish("a.md"); p.Actor.String() != "ada's agent" {
		t.Errorf("published by %s", p.Actor)
	}
	laptop.OK("show", "a.md")
	var me api.Identity
	if laptop.JSON(&me, "whoami", "--server", "local"); me.User.Name == "ada" {
		t.Error("--server local went to the login's server")
	}

	logins, err := home.Home(laptop.Dir).Logins()
	assert.OK(t, err)
	byHand := laptop.With("OFFPRINT_SERVER="+server, "OFFPRINT_TOKEN="+logins[0].Token)
	byHand.OK("whoami")
	laptop.OK("logout")
	byHand.Fails(4, "whoami")
	if laptop.JSON(&me, "whoami"); me.User.Name == "ada" {
		t.Error("still logged in")
	}
}
