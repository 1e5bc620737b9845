//go:build unix

package admin_test

import (
	"database/sql"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/client"
	"github.com/offprint-dev/offprint/internal/assert"
	"github.com/offprint-dev/offprint/internal/blob"
	"github.com/offprint-dev/offprint/internal/server"
	"github.com/offprint-dev/offprint/internal/testpg"
	"github.com/offprint-dev/offprint/internal/testserver"
)

func TestOnBothEngines(t *testing.T) {
	cases := map[string]func(*lab){
		"damage is named and healed":      testHealing,
		"other damage is named":           testOtherDamage,
		"abandoned uploads":               testAbandoned,
		"deleted artifacts":               testDeleted,
		"undelete":                        testUndelete,
		"purge":                           testPurge,
		"collection races with publishes": testRace,
		"purge of a version":              testPurgeVersion,
		"keeping the last versions":       testKeep,
		"keeping a project's versions":    testKeepProject,
		"removals race with publishes":    testRemovalRace,
		"late commits":                    testLateCommits,
	}
	cluster := testpg.Start(t)
	for name, run := range cases {
		t.Run("sqlite/"+name, func(t *testing.T) { run(newLab(t, "")) })
		t.Run("postgres/"+name, func(t *testing.T) { run(newLab(t, cluster.Database(t))) })
	}
	t.Run("postgres and S3", func(t *testing.T) { testOnS3(t, cluster) })
}

// lab is a server, with a way into its database and its folder.
type lab struct {
	*testing.T
	s      *testserver.Server
	db     *sql.DB
	dir    string
	config server.Config
	blobs  blob.Store // nil unless the packs are on S3
}

func newLab(t *testing.T, database string, edit ...func(*server.Config)) *lab {
	l := &lab{T: t}
	l.s = testserver.Start(t, append(edit, func(c *server.Config) {
		c.Database = database
		l.dir, l.config = c.DataDir, *c
	})...)
	l.db = assert.Must(l.s.Core.Store.OpenForQueue())
	t.Cleanup(func() { l.db.Close() })
	return l
}

func (l *lab) ok(err error) {
	l.Helper()
	if err != nil {
		l.Fatal(err)
	}
}

func call[In, Out any](l *lab, op api.Op[In, Out], in In) Out {
	l.Helper()
	return testserver.Call(l, l.s.Client, op, in)
}

func refused[In, Out any](l *lab, code artifact.Code, op api.Op[In, Out], in In) {
	l.Helper()
	if _, err := client.Call(l.Context(), l.s.Client, op, in); !artifact.Is(err, code) {
		l.Errorf("%s gave %v, not %s", op.Name, err, code)
	}
}

func page(text string) map[string]string { return map[string]string{"a.md": text} }

func (l *lab) publish(id, text string) api.Target {
	return api.Target{Artifact: l.s.Publish(l, id, "a.md", page(text)).ID}
}

func (l *lab) upload(a api.Target, text string) api.Asset {
	size := int64(len(text))
	return call(l, api.UploadAsset, api.UploadAssetInput{Upload: api.Upload{Body: strings.NewReader(text), Length: size}, Target: a, Name: "a.txt", Size: size})
}

func reading(a api.Target, version int) api.ReadFilesInput {
	return api.ReadFilesInput{VersionInput: api.VersionInput{Target: a, Version: version}, Paths: []string{"a.md"}}
}

func (l *lab) expectText(a api.Target, version int, want string) {
	l.Helper()
	body := call(l, api.ReadFiles, reading(a, version)).Body
	defer body.Close()
	if got := string(assert.Must(io.ReadAll(body))); got != want {
		l.Errorf("version %d is %q, not %q", version, got, want)
	}
}

func (l *lab) expectWhole() api.Checked {
	l.Helper()
	out := call(l, api.CheckStorage, api.CheckInput{})
	if !out.OK {
		l.Errorf("damaged: %+v", *out.Problems[0])
	}
	return out
}

func (l *lab) exec(statement string, args ...any) {
	assert.Must(l.db.ExecContext(l.Context(), statement, args...))
}

// holding lists the packs, and with "*" the database's files, that hold some text.
func (l *lab) holding(pattern, text string) (paths []string) {
	for _, path := range assert.Must(filepath.Glob(filepath.Join(l.dir, pattern))) {
		if data, _ := os.ReadFile(path); strings.Contains(string(data), text) {
			paths = append(paths, path)
		}
	}
	return paths
}

func daysAgo(n int) time.Time { return time.Now().AddDate(0, 0, -n) }

// rowsOf counts an artifact's rows in each table that has any.
func (l *lab) rowsOf(a api.Target) map[string]int {
	counts := map[string]int{}
	for _, table := range strings.Fields("versions manifests packs blobs events grants links threads comments documents collections assets asset_usage damage removed_versions") {
		var n int
		l.ok(l.db.QueryRowContext(l.Context(), "SELECT COUNT(*) FROM "+table+" WHERE artifact_id = $1", a.Artifact).Scan(&n))
		if n > 0 {
			counts[table] = n
		}
	}
	return counts
}

// picture gives the head a thumbnail that holds the text.
func (l *lab) picture(a api.Target, head int, text string) {
	db := l.s.Core.Store
	if !assert.Must(db.ClaimThumbnail(l.Context(), a.Artifact, head, 0)) {
		l.Fatal("no thumbnail is due")
	}
	l.ok(db.SaveThumbnail(l.Context(), a.Artifact, head, []byte(text)))
}

// furnish makes an artifact that has the text wherever it can, also in rows that were since replaced.
func (l *lab) furnish(text string) api.Target {
	var a api.Target
	for _, suffix := range []string{"1", "2"} {
		files := map[string]string{"a.md": text + suffix, text + ".txt": text}
		a.Artifact = l.s.Publish(l, a.Artifact, "a.md", files, func(m *artifact.Manifest) { m.Title = text + suffix }).ID
	}
	l.upload(a, text)
	l.picture(a, 2, text)
	l.s.Link(l, a.Artifact, artifact.RoleViewer)
	call(l, api.AddComment, api.AddCommentInput{Target: a, Text: text})
	for _, size := range []int{2000, 1} {
		in := api.SetDocumentInput{Data: []byte(`{"text":"` + strings.Repeat(text, size) + `"}`)}
		in.Target, in.Collection, in.ID = a, "notes", "one"
		call(l, api.SetDocument, in)
	}
	return a
}
