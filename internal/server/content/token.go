package content

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/binary"
	"time"
)

// A purpose keeps one kind of token from being used as another.
type purpose string

const (
	// forGrant goes from the viewer to a content origin, which gives a cookie for it.
	forGrant  purpose = "content grant"
	forCookie purpose = "content cookie"
	// forKey is in the path of an opaque frame, which can have no cookie.
	forKey purpose = "content key"
)

const (
	grantLife = time.Minute
	// cookieLife matters little: the cookie ends with the browser, or with its sign-in.
	cookieLife = 30 * 24 * time.Hour
	// A key lasts between one and two keyPeriods. It stays the same within one,
	// so that the browser's cache is of use.
	keyPeriod = 24 * time.Hour

	tokenAlphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_"
	macSize       = 16
	expirySize    = 8
)

// scope is what a token opens: one artifact, at one version or at the latest.
type scope struct {
	purpose purpose
	label   string
}

// sign makes a token that acts for a credential within the scope, until expires.
func (s scope) sign(secret []byte, credential string, expires time.Time) string {
	claim := append(binary.BigEndian.AppendUint64(nil, uint64(expires.Unix())), credential...)
	return base64.RawURLEncoding.EncodeToString(append(s.mac(secret, claim), claim...))
}

// verify returns the credential that a token acts for.
func (s scope) verify(secret []byte, token string, now time.Time) (credential string, ok bool) {
	raw, err := base64.RawURLEncoding.Strict().DecodeString(token)
	if err != nil || len(raw) < macSize+expirySize {
		return "", false
	}
	mac, claim := raw[:macSize], raw[macSize:]
	if !hmac.Equal(mac, s.mac(secret, claim)) || binary.BigEndian.Uint64(claim) <= uint64(now.Unix()) {
		return "", false
	}
	return string(claim[expirySize:]), true
}

func (s scope) mac(secret, claim []byte) []byte {
	h := hmac.New(sha256.New, secret)
	h.Write([]byte(string(s.purpose) + "\x00" + s.label + "\x00"))
	h.Write(claim)
	return h.Sum(nil)[:macSize]
}
