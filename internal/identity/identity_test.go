package identity

import (
	"testing"

	"github.com/offprint-dev/offprint/artifact"
)

func TestWhoIsAllowed(t *testing.T) {
	list, err := newAllowList([]string{"Example.com", " @team.example ", "ada@example.org"}, []string{"Root@example.net"})
	if err != nil {
		t.Fatal(err)
	}
	for email, want := range map[string]bool{
		"a@example.com": true, "A.B+c@EXAMPLE.com": true, "josé@team.example": true, "Ada@example.org": true, "root@example.net": true,
		"bo@example.org": false, "a@notexample.com": false, "a@eng.example.com": false, "a@example.com.example": false,
		"a@example.com@example.net": false, "A <a@example.com>": false, "@example.com": false, "example.com": false, "": false,
		"ſam@example.com": false, "a\n@example.com": false,
	} {
		if list.has(email) != want {
			t.Errorf("%q: want %v", email, want)
		}
	}
}

func TestBadSettingsAreRefused(t *testing.T) {
	const issuer = "https://id.example"
	for _, c := range []Config{
		{Issuer: issuer, ClientID: "c"},
		{Issuer: issuer, ClientID: "c", Allow: []string{""}},
		{Issuer: issuer, ClientID: "c", Allow: []string{"*"}},
		{Issuer: issuer, ClientID: "c", Allow: []string{"https://example.com"}},
		{Issuer: issuer, Allow: []string{"example.com"}},
		{Issuer: "http://id.example", ClientID: "c", Allow: []string{"example.com"}},
		{Allow: []string{"example.com"}},
	} {
		if _, err := New(c, []string{"root@example.com"}); !artifact.Is(err, artifact.CodeUsage) {
			t.Errorf("%+v: got %v", c, err)
		}
	}
}
