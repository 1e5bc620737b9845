package home

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"

	"github.com/gofrs/flock"

	"github.com/offprint-dev/offprint/artifact"
)

const loginsFile = "logins.json"

// Login is a server that this home has logged in to.
type Login struct {
	// Origin is the server's address in the one spelling that logins are found by.
	Origin string `json:"origin"`
	URL    string `json:"url"`
	// Token is empty if the system keyring has it.
	Token string `json:"token,omitempty"`
}

// Logins returns the home's logins, the latest first.
func (h Home) Logins() (logins []Login, err error) {
	text, err := os.ReadFile(h.Path(loginsFile))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err == nil {
		err = json.Unmarshal(text, &logins)
	}
	if err != nil {
		return nil, artifact.Errorf(artifact.CodeFailed, "cannot read %s: %w", h.Path(loginsFile), err).
			WithHint("Delete it, and log in again.")
	}
	return logins, nil
}

// ChangeLogins replaces the logins by what change makes of them, one process at a time.
func (h Home) ChangeLogins(change func([]Login) []Login) error {
	if err := h.Create(); err != nil {
		return err
	}
	lock := flock.New(h.Path("logins.lock"))
	if err := lock.Lock(); err != nil {
		return err
	}
	defer lock.Close()
	logins, err := h.Logins()
	if err != nil {
		return err
	}
	text, err := json.MarshalIndent(change(logins), "", "  ")
	if err != nil {
		return err
	}
	return h.Write(loginsFile, append(text, '\n'))
}
