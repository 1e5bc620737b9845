package accounts

import (
	"net/url"
	"testing"
	"testing/synctest"
	"time"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/internal/service"
	"github.com/offprint-dev/offprint/internal/site"
)

func TestLoginsAreBoundedAndExpire(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l := newLogins(handlers{&service.Core{Site: &site.Site{Viewer: &url.URL{}}}})
		start := func() (api.StartedLogin, error) { return l.start(t.Context(), service.Call{}, api.StartLoginInput{}) }
		first, err := start()
		for i := 0; err == nil && i < 1000; i++ {
			_, err = start()
		}
		if !artifact.Is(err, artifact.CodeTooFast) {
			t.Errorf("a flood of logins: %v", err)
		}

		time.Sleep(loginLifetime + time.Second)
		if _, err := l.collect(first.DeviceCode); !artifact.Is(err, artifact.CodeUnauthorized) {
			t.Errorf("a late poll: %v", err)
		}
		if err := l.open(artifact.Actor{}, first.UserCode, func(*login) {}); !artifact.Is(err, artifact.CodeNotFound) {
			t.Errorf("a late approval: %v", err)
		}
		if _, err := start(); err != nil || len(l.waiting) != 1 {
			t.Errorf("%d logins are held: %v", len(l.waiting), err)
		}
	})
}
