//go:build unix

package backups_test

import (
	"bytes"
	"errors"
	"syscall"
	"testing"

	"github.com/offprint-dev/offprint/internal/assert"
	"github.com/offprint-dev/offprint/internal/store"
)

func TestABackupHoldsNoKeyOfTheServer(t *testing.T) {
	t.Parallel()
	l := start(t, "")
	const tlsKey = "the key of a certificate"
	assert.OK(t, l.Core.Store.SetCertificate(t.Context(), "example.com", tlsKey))
	data := l.backup()
	for name, key := range map[string][]byte{"TLS": []byte(tlsKey), "signing": l.Core.Secret()} {
		if bytes.Contains(data, key) {
			t.Errorf("the backup holds the %s key", name)
		}
	}
}

func TestAFailingDiskIsNotBlamedOnTheDatabase(t *testing.T) {
	t.Parallel()
	l := start(t, "")
	l.page("", "text")
	dump, err := l.Core.Store.Dump(t.Context())
	assert.OK(t, err)
	defer dump.Close()
	if err := dump.Packs(t.Context(), func(store.Pack, bool) error { return syscall.EIO }); !errors.Is(err, syscall.EIO) {
		t.Errorf("got %v", err)
	}
}
