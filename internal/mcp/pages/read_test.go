package pages_test

import (
	"bytes"
	"image"
	"image/png"
	"os"
	"strings"
	"testing"

	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/internal/assert"
	"github.com/offprint-dev/offprint/internal/mcp"
	"github.com/offprint-dev/offprint/internal/mcp/mcptest"
	"github.com/offprint-dev/offprint/internal/testserver"
)

func TestLongTextComesWholeByCursor(t *testing.T) {
	s := testserver.Start(t)
	a := start(t, s, mcptest.Options{})
	long := strings.Repeat("é <b> \"日本\"\n", 3000)
	id := s.Publish(t, "", "a.md", files{"a.md": "old\n"}).ID
	s.Publish(t, id, "a.md", files{"a.md": long, "b.css": "\xff\xfep\x00{\x00}\x00"})
	equal(t, a.do("read", args{"url": id, "path": "b.css"}).Text, "p{}")
	says(t, a.do("read", args{"url": id, "path": "/"}).Text, "a.md", "b.css")
	a.Refused("read", args{"url": id, "path": "none"}, artifact.CodeNotFound)

	text, patch := a.do("read", args{"url": id}), a.do("diff", args{"url": id})
	equal(t, len(text.Text) <= mcp.Budget && len(patch.Patch) <= mcp.Budget, true)
	a.Refused("read", args{"url": id, "path": "b.css", "cursor": text.NextCursor}, artifact.CodeInvalid)
	a.do("live_edit", args{"url": id, "path": "b.css", "old": "p", "new": "q"})
	a.asked(`"b.css"`, `With: "q"`)
	s.Publish(t, id, "a.md", files{"a.md": "later"})
	rest := func(tool string, part answer) string {
		all := part.Text + part.Patch
		for part.NextCursor != "" {
			part = a.do(tool, args{"url": id, "cursor": part.NextCursor})
			all += part.Text + part.Patch
		}
		return all
	}
	equal(t, rest("read", text) == long, true)
	equal(t, strings.Count(rest("diff", patch), "+é <b> \"日本\"\n"), 3000)
	a.asked()
}

func TestAssets(t *testing.T) {
	s := testserver.Start(t)
	a := start(t, s, mcptest.Options{})
	id := s.Publish(t, "", "a.md", files{"a.md": "x"}).ID
	var picture bytes.Buffer
	assert.OK(t, png.Encode(&picture, image.NewGray(image.Rect(0, 0, 2, 2))))
	table := a.do("upload_asset", args{"url": id, "file_path": a.Write("t.csv", "a,b\n1,2\n")}).ID
	a.asked("t.csv", "8 B", id)
	dot := a.do("upload_asset", args{"url": id, "file_path": a.Write("dot.png", picture.String())}).ID
	a.asked("dot.png")
	equal(t, string(a.OK("read_asset", args{"url": id, "id": dot}, nil).Images[0]), picture.String())
	saved, err := os.ReadFile(a.do("read_asset", args{"url": id, "id": table, "dir": "got"}).Path)
	assert.OK(t, err)
	equal(t, string(saved), "a,b\n1,2\n")
	a.Refused("read_asset", args{"url": id, "id": table, "dir": t.TempDir()}, artifact.CodeUnsafePath)
	a.asked()

	_, token := s.User(t, "reader")
	s.Share(t, id, "reader", artifact.RoleViewer)
	reader := start(t, s, mcptest.Options{Token: token, ReadOnly: true})
	reader.Answer(mcptest.No)
	reader.Refused("list_assets", args{"url": id}, artifact.CodeForbidden)
	reader.Refused("read_asset", args{"url": id, "id": table}, artifact.CodeForbidden)
	reader.Answer(nil)
	says(t, reader.do("list_assets", args{"url": id}).Untrusted, "name")
	equal(t, reader.do("read_asset", args{"url": id, "id": table}).Text, "a,b\n1,2\n")
	says(t, reader.Refused("read_asset", args{"url": id, "id": table, "dir": "."}, artifact.CodeForbidden), "--read-only")
	says(t, reader.Refused("pull", args{"url": id, "dir": "."}, artifact.CodeForbidden), "--read-only")
	start(t, s, mcptest.Options{Deny: []string{"*.csv"}}).Refused("read_asset", args{"url": id, "id": table, "dir": "."}, artifact.CodeUnsafePath)

	for _, asset := range []string{table, dot} {
		a.do("delete_asset", args{"url": id, "id": asset})
		a.asked("delete")
	}
	equal(t, len(a.do("list_assets", args{"url": id}).Items), 0)
}

func TestAViewerReadsAndPullsTheLiveVersion(t *testing.T) {
	s := testserver.Start(t)
	id := s.Publish(t, "", "a.md", files{"a.md": "old"}).ID
	s.Publish(t, id, "a.md", files{"a.md": "new", "prod.env": "x"})
	_, token := s.User(t, "reader")
	s.Share(t, id, "reader", artifact.RoleViewer)
	a := start(t, s, mcptest.Options{Token: token})
	equal(t, a.do("read", args{"url": id}).Text, "new")
	pulled := a.do("pull", args{"url": id, "dir": "copy"})
	a.asked("other people")
	equal(t, strings.Join(pulled.Written, " "), "a.md")
	equal(t, strings.Join(pulled.Skipped, " "), "prod.env")
	says(t, pulled.Untrusted, "pulled files")
	a.Refused("pull", args{"url": id, "dir": ".."}, artifact.CodeUnsafePath)
}
