package home

import (
	"errors"
	"io/fs"
	"os"
	"strings"
)

const ownerTokenFile = "owner.token"

// OwnerToken returns the token of the local server's owner, or "" if there is none yet.
func (h Home) OwnerToken() (string, error) {
	b, err := os.ReadFile(h.Path(ownerTokenFile))
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	}
	return strings.TrimSpace(string(b)), err
}

// EnsureOwnerToken returns the owner's token, making one if there is none.
// Only the process that holds the home's server lock may call it.
func (h Home) EnsureOwnerToken(newSecret func() string) (string, error) {
	token, err := h.OwnerToken()
	if token != "" || err != nil {
		return token, err
	}
	token = newSecret()
	return token, h.Write(ownerTokenFile, []byte(token+"\n"))
}
