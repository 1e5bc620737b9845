package cli

import (
	"errors"
	"testing"
	"time"

	"github.com/zalando/go-keyring"

	"github.com/offprint-dev/offprint/internal/home"
)

func appWith(env map[string]string) *App {
	return &App{Getenv: func(name string) string { return env[name] }}
}

func TestEachHomeHasItsOwnKeyringEntry(t *testing.T) {
	keyring.MockInit()
	app, login := appWith(map[string]string{"DBUS_SESSION_BUS_ADDRESS": "unix:path=unused"}), home.Login{Origin: "https://a.example:443"}
	for _, h := range []home.Home{"one", "two"} {
		if kept := app.keepToken(h, login, string(h)); kept.Token != "" {
			t.Errorf("the file would hold %q too", kept.Token)
		}
	}
	app.dropToken("two", login)
	if token, err := app.tokenOf("one", login); token != "one" || err != nil {
		t.Errorf("got %q, %v", token, err)
	}
	if _, err := app.tokenOf("two", login); !errors.Is(err, keyring.ErrNotFound) {
		t.Errorf("a dropped token: %v", err)
	}

	keyring.MockInitWithError(errors.New("locked"))
	if kept := app.keepToken("one", login, "secret"); kept.Token != "secret" {
		t.Error("a token that the keyring refused was lost")
	}
}

func TestStoredTokenGoesOnlyToItsServer(t *testing.T) {
	h := home.Home(t.TempDir())
	const a, b = "https://a.example", "https://b.example"
	err := h.ChangeLogins(func([]home.Login) []home.Login {
		return []home.Login{{Origin: origin(b), URL: b, Token: "b"}, {Origin: origin(a), URL: a, Token: "a"}}
	})
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct{ envServer, envToken, flag, server, header string }{
		{"", "", "", b, "Bearer b"},
		{"", "env", "", b, "Bearer env"},
		{a, "", "", a, "Bearer a"},
		{a, "env", b, b, "Bearer b"},
		{"", "", "https://c.example", "https://c.example", ""},
		{"", "", "http://b.example", "http://b.example", ""},
		{"", "", b + ":8443", b + ":8443", ""},
	} {
		app := appWith(map[string]string{home.Variable: string(h), ServerVariable: c.envServer, TokenVariable: c.envToken})
		app.Server = c.flag
		conn, err := app.ConnectIfRunning()
		if err != nil {
			t.Fatal(err)
		}
		if server, header := conn.Client.URL(), conn.Client.Header().Get("Authorization"); server != c.server || header != c.header {
			t.Errorf("%+v: %q would go to %s", c, header, server)
		}
	}
}

func TestLifetime(t *testing.T) {
	for text, want := range map[string]time.Duration{"90m": 90 * time.Minute, "30d": 30 * day, "2w": 14 * day, "1ms": time.Second, "never": 0} {
		var l Lifetime
		if err := l.Set(text); err != nil || l.Seconds() != int64(want.Seconds()) {
			t.Errorf("%s: got %d, %v", text, l.Seconds(), err)
		}
	}
	for _, text := range []string{"", "0", "0d", "-1h", "30", "d", "soon", "2001-01-01", "4000000000w"} {
		if err := new(Lifetime).Set(text); err == nil {
			t.Errorf("%q was accepted", text)
		}
	}
}
