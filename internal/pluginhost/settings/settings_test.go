package settings

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/internal/assert"
	"github.com/offprint-dev/offprint/internal/store"
	"github.com/offprint-dev/offprint/plugin"
)

func TestOnlyTheRightKeyOpensASecretInItsOwnPlace(t *testing.T) {
	file := Key{Dir: t.TempDir()}
	both := Key{Dir: file.Dir, Shared: strings.Repeat("k", minKeyLength)}
	elsewhere := Key{Dir: t.TempDir(), Shared: both.Shared + "\r\n"}
	byFile, byShared := assert.Must(file.seal("p", "token", []byte("one"))), assert.Must(both.seal("p", "token", []byte("one")))
	for i, c := range []struct {
		key                     Key
		plugin, setting, sealed string
		opens                   bool
	}{
		{file, "p", "token", byFile, true},
		{both, "p", "token", byFile, true},
		{elsewhere, "p", "token", byShared, true},
		{elsewhere, "p", "token", byFile, false},
		{file, "p", "token", byShared, false},
		{file, "q", "token", byFile, false},
		{file, "p", "other", byFile, false},
		{file, "p", "token", "?", false},
	} {
		value, err := c.key.open(c.plugin, c.setting, c.sealed)
		if c.opens && string(value) != "one" || !c.opens && (err == nil || !strings.Contains(artifact.AsError(err).Hint, KeyVariable)) {
			t.Errorf("case %d gives %q, %v", i, value, err)
		}
	}
	assert.Must(0, os.WriteFile(file.path(), nil, 0o600))
	if _, err := file.seal("p", "token", nil); !artifact.Is(err, artifact.CodeCorrupt) {
		t.Errorf("sealing under an empty key file: %v", err)
	}
	if (Key{Shared: "short"}).Check() == nil || both.Check() != nil || file.Check() != nil {
		t.Error("Check misjudges a key's length")
	}
}

func TestRedactionHidesASecretHoweverItIsPrinted(t *testing.T) {
	random, letters := rand.New(rand.NewPCG(8, 8)), []rune(`abcXYZ019"\/&<+ é`)
	for range 200 {
		secret := "s"
		for range 14 + random.IntN(30) {
			secret += string(letters[random.IntN(len(letters))])
		}
		s := New(nil, Key{})
		s.learn("p", assert.Must(json.Marshal(secret)))
		for printed, want := range map[string]string{
			secret + secret: Hidden, url.QueryEscape(secret): Hidden, fmt.Sprintf("%x", secret): Hidden,
			fmt.Sprintf("%q", secret): `"` + Hidden + `"`, string(assert.Must(json.Marshal(secret))): `"` + Hidden + `"`,
		} {
			if got := s.Redact("p", "(("+printed+"))"); got != "(("+want+"))" {
				t.Fatalf("%s became %s", printed, got)
			}
		}
		basic := base64.StdEncoding.EncodeToString([]byte("bot:"[random.IntN(3):] + secret))
		if got := s.Redact("p", basic); len(got) > len(Hidden)+12 || s.Redact("other", secret) != secret {
			t.Fatalf("%s became %s", basic, got)
		}
	}
	s := New(nil, Key{})
	for _, secret := range []string{`"first line\nsecond line"`, `"abcdef"`, `"defghi"`, `123456`} {
		s.learn("p", json.RawMessage(secret))
	}
	if got := s.Redact("p", "cut at second li"); got != "cut at "+Hidden {
		t.Errorf("a line that ends within a secret became %q", got)
	}
	got := assert.Must(s.RedactJSON("p", json.RawMessage(`{"second line": ["abcdefghi", 123456, 9007199254740993]}`)))
	if want := `{"[secret]":["[secret]","[secret]",9007199254740993]}`; string(got) != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestALaterManifestJudgesWhatWasSaved(t *testing.T) {
	ctx, dir := t.Context(), t.TempDir()
	db := assert.Must(store.OpenSQLite(ctx, filepath.Join(dir, "db")))
	defer db.Close()
	s := New(db, Key{Dir: dir})
	m := plugin.Manifest{ID: "p", Config: []plugin.Setting{{Key: "a"}, {Key: "b", Secret: true}, {Key: "c"}}}
	assert.Must(0, s.Save(ctx, m, map[string]json.RawMessage{"a": []byte(`"plain"`), "b": []byte(`"sealed"`), "c": []byte(`"text"`)}, nil))

	m.Config = []plugin.Setting{{Key: "a", Secret: true}, {Key: "b"}, {Key: "c", Type: plugin.TypeNumber}}
	shown := assert.Must(s.Show(ctx, m)).Settings
	if shown[0].Value != nil || shown[1].Value != nil || shown[2].Problem == "" || s.Check(ctx, m) == nil {
		t.Errorf("a secret is shown, or a wrong type passes: %+v", shown)
	}
	assert.Must(0, s.Protect(ctx, m))
	assert.Must(0, s.Save(ctx, m, nil, []string{"c"}))
	if !assert.Must(db.PluginSettings(ctx, "p"))["a"].Sealed || string(assert.Must(s.Read(ctx, m)).Values["a"]) != `"plain"` {
		t.Error("a setting that became a secret is not sealed, or is lost")
	}
}
