package main

import (
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func TestGeneratedSystemHasItsStoriesAndALeaf(t *testing.T) {
	s, err := makeSystem(t.TempDir(), 20)
	if err != nil {
		t.Fatal(err)
	}
	if err := s.editLeaf("Edited"); err != nil {
		t.Fatal(err)
	}
	files, _ := filepath.Glob(filepath.Join(s.dir, "src/components/*/*.tsx"))
	var all strings.Builder
	for _, file := range files {
		text, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		all.Write(text)
	}
	for text, want := range map[string]int{"export const": 20 * storiesEach, "Edited": 1, `/List2";`: 1, `/Avatar";`: 3} {
		if got := strings.Count(all.String(), text); got != want {
			t.Errorf("%q is there %d times, want %d", text, got, want)
		}
	}
}

func TestDesignRowsCanFail(t *testing.T) {
	differ := map[string]bool{}
	noteDifferences(differ, map[string]string{"same": "1", "other": "1", "lost": "1"}, map[string]string{"same": "1", "other": "2", "new": "1"})
	if !maps.Equal(differ, map[string]bool{"other": true, "lost": true, "new": true}) {
		t.Errorf("differences: %v", differ)
	}
	ours, peer := []time.Duration{2 * time.Second}, []time.Duration{5 * time.Second}
	if !speedRow("", ours, peer, 2.5).met || speedRow("", ours, peer, 2.6).met {
		t.Error("2.5 times as fast was misjudged")
	}
}
