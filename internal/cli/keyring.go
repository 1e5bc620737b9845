package cli

import (
	"errors"
	"runtime"
	"strings"
	"time"

	"github.com/zalando/go-keyring"

	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/internal/home"
)

const (
	// KeyringVariable, set to "off", keeps tokens in the home's file.
	KeyringVariable = "OFFPRINT_KEYRING"
	keyringService  = "offprint"
	// keyringWait is how long a locked keyring may ask for its password, with a person there to give it and without.
	keyringWait, unattendedWait = 30 * time.Second, 3 * time.Second
)

// mayHaveKeyring is false without a session bus on systems that need one, since the library would start its own.
func (a *App) mayHaveKeyring() bool {
	return a.Getenv(KeyringVariable) != "off" &&
		(runtime.GOOS == "darwin" || runtime.GOOS == "windows" || strings.HasPrefix(a.Getenv("DBUS_SESSION_BUS_ADDRESS"), "unix:"))
}

// withKeyring runs fn on the name of a login's entry, which no other home shares, and gives up if it hangs.
func (a *App) withKeyring(h home.Home, origin string, fn func(entry string) error) error {
	if !a.mayHaveKeyring() {
		return errors.New("this session has none")
	}
	wait := unattendedWait
	if a.CanAsk() {
		wait = keyringWait
	}
	done := make(chan error, 1)
	go func() { done <- fn(origin + " " + string(h)) }()
	select {
	case err := <-done:
		return err
	case <-time.After(wait):
		return errors.New("it does not answer, and may be locked")
	}
}

// keepToken puts the token in the keyring or, failing that, in the login itself.
func (a *App) keepToken(h home.Home, login home.Login, token string) home.Login {
	if a.withKeyring(h, login.Origin, func(entry string) error { return keyring.Set(keyringService, entry, token) }) != nil {
		login.Token = token
	}
	return login
}

func (a *App) tokenOf(h home.Home, login home.Login) (string, error) {
	token := login.Token
	if token != "" {
		return token, nil
	}
	err := a.withKeyring(h, login.Origin, func(entry string) (err error) {
		token, err = keyring.Get(keyringService, entry)
		return err
	})
	if err != nil {
		return "", artifact.Errorf(artifact.CodeUnauthorized, "cannot get the token for %s from the system keyring: %w", login.URL, err).
			WithHint("Unlock the keyring, or log in again with %s=off to keep the token in a file.", KeyringVariable)
	}
	return token, nil
}

func (a *App) dropToken(h home.Home, login home.Login) {
	if login.Token == "" {
		// Nothing leads to an entry that stays behind.
		_ = a.withKeyring(h, login.Origin, func(entry string) error { return keyring.Delete(keyringService, entry) })
	}
}
