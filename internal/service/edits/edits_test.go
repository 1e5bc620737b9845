package edits_test

import (
	"fmt"
	"io"
	"strings"
	"sync"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/client"
	"github.com/offprint-dev/offprint/internal/testserver"
)

func source(t *testing.T, s *testserver.Server, id, path string) string {
	t.Helper()
	file, err := client.Call(t.Context(), s.Client, api.ReadFiles, api.ReadFilesInput{VersionInput: api.VersionInput{Target: api.Target{Artifact: id}}, Paths: []string{path}})
	if err != nil {
		t.Fatal(err)
	}
	defer file.Body.Close()
	data, _ := io.ReadAll(file.Body)
	return string(data)
}

func page(id string) api.FileInput { return api.FileInput{Target: api.Target{Artifact: id}} }

func TestReplace(t *testing.T) {
	s := testserver.Start(t)
	utf16 := func(text string) string {
		encoded, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
		return encoded
	}
	for _, c := range []struct{ path, before, old, new, after, refusal string }{
		{"a.md", "one two\n", "two", "2", "one 2\n", ""},
		{"a.md", "\ufeffone\r\ntwo\r\n", "one\ntwo", "é\nb", "\ufeffé\r\nb\r\n", ""},
		{"a.md", utf16("café two"), "café", "thé", utf16("thé two"), ""},
		{"a.md", "one", "two", "", "", "is not in"},
		{"a.md", "x\naaa", "aa", "", "", "more than once"},
		{"a.md", "one\n", "one", "", "", "would be empty"},
		{"a.md", "caf\xe9", "caf", "x", "", "garble"},
		{"a.html", `<meta charset="windows-1252">cafe`, "cafe", "café", "", "garble"},
	} {
		id := s.Publish(t, "", c.path, map[string]string{c.path: c.before}).ID
		_, err := client.Call(t.Context(), s.Client, api.ReplaceText, api.ReplaceInput{FileInput: page(id), Old: c.old, New: c.new})
		if c.refusal != "" {
			if c.after = c.before; !artifact.Is(err, artifact.CodeInvalid) || !strings.Contains(err.Error(), c.refusal) {
				t.Errorf("%q: %v, want %q", c.before, err, c.refusal)
			}
		} else if err != nil {
			t.Errorf("%q: %v", c.before, err)
		}
		if got := source(t, s, id, c.path); got != c.after {
			t.Errorf("%q became %q, want %q", c.before, got, c.after)
		}
	}
}

func TestTheTitleFollowsThePageUnlessItWasChosen(t *testing.T) {
	s := testserver.Start(t)
	for title, want := range map[string]string{"Old": "New", "Chosen": "Chosen"} {
		id := s.Publish(t, "", "a.md", map[string]string{"a.md": "# Old"}, func(m *artifact.Manifest) { m.Title = title }).ID
		out, err := client.Call(t.Context(), s.Client, api.ReplaceText, api.ReplaceInput{FileInput: page(id), Old: "Old", New: "New"})
		if err != nil || out.Title != want {
			t.Errorf("%s became %q, %v", title, out.Title, err)
		}
	}
}

func TestConcurrentSavesAllSurvive(t *testing.T) {
	const editors = 8
	s := testserver.Start(t)
	var base string
	for i := range editors {
		base += fmt.Sprintf("old %d\n\nbetween\n\n", i)
	}
	id := s.Publish(t, "", "a.md", map[string]string{"a.md": strings.ReplaceAll(base, "\n", "\r\n")}).ID
	save := func(version int, text string) (api.Saved, error) {
		upload := api.Upload{Body: strings.NewReader(text), Length: int64(len(text))}
		return client.Call(t.Context(), s.Client, api.SaveText, api.SaveInput{FileInput: page(id), Base: version, Upload: upload})
	}
	var wg sync.WaitGroup
	for i := range editors {
		wg.Go(func() {
			if out, err := save(1, strings.Replace(base, fmt.Sprint("old ", i), fmt.Sprint("new ", i), 1)); err != nil || out.Conflicts > 0 {
				t.Errorf("%+v, %v", out, err)
			}
		})
	}
	wg.Wait()
	clash, err := save(1, strings.Replace(base, "old 0", "mine", 1))
	if err != nil || clash.Conflicts != 1 || clash.Version != editors+1 || !strings.Contains(clash.Text.Text, "mine\n=======\nnew 0") {
		t.Errorf("%+v, %v", clash, err)
	}
	if _, err := save(clash.Version, clash.Text.Text); !artifact.Is(err, artifact.CodeConflict) {
		t.Errorf("saving the markers gave %v", err)
	}
	if got, want := source(t, s, id, "a.md"), strings.NewReplacer("old", "new", "\n", "\r\n").Replace(base); got != want {
		t.Errorf("got %q", got)
	}
}
