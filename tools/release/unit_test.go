//go:build unix

package main

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestTheUnitLeavesRoomForChromiumAndNode(t *testing.T) {
	text, err := os.ReadFile(filepath.Join("..", "..", "packaging/deb/usr/lib/systemd/system/offprint.service"))
	if err != nil {
		t.Fatal(err)
	}
	settings := map[string][]string{}
	for line := range strings.Lines(string(text)) {
		name, value, _ := strings.Cut(line, "=")
		settings[name] = append(settings[name], strings.Fields(value)...)
	}
	for name, want := range map[string]string{
		"RestrictNamespaces": "user pid net", "MemoryDenyWriteExecute": "no", "NoNewPrivileges": "yes", "CapabilityBoundingSet": "CAP_NET_BIND_SERVICE",
	} {
		if got := strings.Join(settings[name], " "); got != want {
			t.Errorf("%s is %q, not %q", name, got, want)
		}
	}
	// The last line that covers a call decides.
	filter := settings["SystemCallFilter"]
	denied := slices.Index(filter, "~@privileged")
	for _, call := range []string{"capset", "chroot", "seccomp"} {
		if denied < 0 || slices.Index(filter, call) < denied {
			t.Errorf("%s is not allowed after the privileged calls are denied: %v", call, filter)
		}
	}
}
