package store

import (
	"errors"
	"testing"

	"github.com/offprint-dev/offprint/internal/assert"
)

func testCertificates(t *testing.T, f *fixture) {
	ctx := t.Context()
	for _, text := range []string{"first", "renewed"} {
		if err := f.SetCertificate(ctx, "owner", text); err != nil {
			t.Fatal(err)
		}
	}
	other := assert.Must(f.open())
	defer other.Close()
	if got := assert.Must(other.Certificate(ctx, "owner")); got != "renewed" || assert.Must(f.Setting(ctx, "owner", "x")) == got {
		t.Errorf("another node reads %q, or a setting of that name does", got)
	}
	if err := other.DeleteCertificate(ctx, "owner"); err != nil {
		t.Fatal(err)
	}
	if _, err := f.Certificate(ctx, "owner"); !errors.Is(err, ErrNotFound) {
		t.Errorf("after deleting: %v", err)
	}
}
