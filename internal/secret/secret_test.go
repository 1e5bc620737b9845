package secret_test

import (
	"testing"

	"github.com/offprint-dev/offprint/internal/secret"
)

func TestNames(t *testing.T) {
	for name, want := range map[string]bool{
		".env": true, ".ENV.local": true, "prod.env": true, "Site.PEM": true, "id_ed25519": true,
		"env.ts": false, "keyboard.svg": false, "id_rsa.html": false,
	} {
		if got := secret.IsEnvName(name) || secret.IsKeyName(name); got != want {
			t.Errorf("%s: secret = %v", name, got)
		}
	}
}

func TestContent(t *testing.T) {
	for text, want := range map[string]bool{
		"\ufeff\r\n-----BEGIN RSA PRIVATE KEY-----\r\n":    true,
		`{"private_key": "-----BEGIN PRIVATE KEY-----"}`:   true,
		"-----BEGIN CERTIFICATE-----\n":                    false,
		"A key starts with\n-----BEGIN PRIVATE KEY-----\n": false,
		"": false,
	} {
		if got := secret.IsKeyContent([]byte(text)); got != want {
			t.Errorf("%q: key = %v", text, got)
		}
	}
}
