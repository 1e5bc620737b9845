package content

import (
	"math/rand/v2"
	"testing"
	"time"
)

func TestTokenOpensOnlyItsScopeUntilItExpires(t *testing.T) {
	secret, now, own := []byte("secret"), time.Unix(1e9, 0), scope{forGrant, "a"}
	token := own.sign(secret, "credential", now.Add(time.Minute))
	if got, ok := own.verify(secret, token, now); !ok || got != "credential" {
		t.Fatalf("got %q, %v", got, ok)
	}
	refused := func(why string, s scope, secret []byte, token string, at time.Time) {
		if _, ok := s.verify(secret, token, at); ok {
			t.Errorf("accepted with %s: %s", why, token)
		}
	}
	refused("its time up", own, secret, token, now.Add(time.Minute))
	refused("another secret", own, []byte("other"), token, now)
	refused("another purpose", scope{forCookie, "a"}, secret, token, now)
	refused("another version", scope{forGrant, "a-v1"}, secret, token, now)

	random := rand.New(rand.NewPCG(1, 2))
	for i := range token {
		refused("its end cut", own, secret, token[:i], now)
		if c := tokenAlphabet[random.IntN(len(tokenAlphabet))]; c != token[i] {
			refused("a character changed", own, secret, token[:i]+string(c)+token[i+1:], now)
		}
	}
}
