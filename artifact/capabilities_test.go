package artifact_test

import (
	"testing"

	"github.com/offprint-dev/offprint/artifact"
)

func TestUndeclaredCapabilitiesStayOutOfTheDigest(t *testing.T) {
	m := artifact.Manifest{Capabilities: artifact.Capabilities{DB: map[string]artifact.Rule{}}}
	for _, want := range []string{
		`{"entry":"","title":"","files":null}`,
		`{"entry":"","title":"","capabilities":{"downloads":true},"files":null}`,
	} {
		if got, _ := m.Encode(); string(got) != want {
			t.Errorf("got %s, want %s", got, want)
		}
		m.Capabilities.Downloads = true
	}
}
