package cli

import "testing"

func TestTokenBelongsToTheServerInTheEnvironment(t *testing.T) {
	for _, c := range []struct {
		env, flag string
		sent      bool
	}{
		{"", "", true},
		{"", "https://a.example", true},
		{"https://a.example", "", true},
		{"https://a.example", "https://A.example:443/", true},
		{"http://127.0.0.1:8", "http://offprint-x.localhost:8", true},
		{"https://a.example", "https://b.example", false},
		{"https://a.example", "http://a.example", false},
		{"https://a.example", "https://a.example:8443", false},
		{"https://a.example", "https://a.example@b.example", false},
	} {
		env := map[string]string{ServerVariable: c.env, TokenVariable: "secret\n"}
		app := &App{Server: c.flag, Getenv: func(name string) string { return env[name] }}
		if _, token := app.configured(); (token == "secret") != c.sent {
			t.Errorf("%+v: the token is %q", c, token)
		}
	}
}
