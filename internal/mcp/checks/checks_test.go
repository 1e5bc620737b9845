package checks_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/client"
	"github.com/offprint-dev/offprint/internal/mcp/checks"
	"github.com/offprint-dev/offprint/internal/mcp/mcptest"
	"github.com/offprint-dev/offprint/internal/testserver"
)

type report struct {
	OK        bool
	Errors    []artifact.Warning
	Warnings  []artifact.Warning
	Untrusted string
}

func TestFilesAreCheckedWithinTheScope(t *testing.T) {
	t.Parallel()
	a := mcptest.Start(t, testserver.Start(t), mcptest.Options{}, checks.Register)
	var r report
	result := a.OK("check", mcptest.Args{"file_path": a.Write("report.md", "# Fine")}, &r)
	if !r.OK || len(result.Images) != 1 || len(a.Asked()) > 0 {
		t.Errorf("got %+v and %d images", r, len(result.Images))
	}
	outside := filepath.Join(t.TempDir(), "page.md")
	if err := os.WriteFile(outside, []byte("# Private"), 0o600); err != nil {
		t.Fatal(err)
	}
	a.Refused("check", mcptest.Args{"file_path": outside}, artifact.CodeUnsafePath)
}

func TestAPageReadsItsRowsAndChangesNone(t *testing.T) {
	t.Parallel()
	srv := testserver.Start(t)
	page := srv.Publish(t, "", "index.html", map[string]string{"index.html": `<p>Votes<script type=module>
		const votes = offprint.db.collection("votes");
		await votes.set("mine", "written");
		console.error(JSON.stringify(await votes.list()));
	</script>`}, func(m *artifact.Manifest) {
		if err := json.Unmarshal([]byte(`{"db": {"votes": "commenters"}}`), &m.Capabilities); err != nil {
			t.Fatal(err)
		}
	})
	other, _ := srv.User(t, "other")
	srv.Share(t, page.ID, "other", artifact.RoleEditor)
	target := api.Target{Artifact: page.ID}
	set := api.SetDocumentInput{Data: []byte(`"tea"`)}
	set.DocumentInput = api.DocumentInput{Target: target, Collection: "votes", ID: "theirs"}
	if _, err := client.Call(t.Context(), other, api.SetDocument, set); err != nil {
		t.Fatal(err)
	}

	a := mcptest.Start(t, srv, mcptest.Options{}, checks.Register)
	var r report
	a.OK("check", mcptest.Args{"url": page.URL, "no_screenshot": true}, &r)
	if len(r.Errors) != 1 || !strings.Contains(r.Errors[0].Message, "tea") || !strings.Contains(r.Errors[0].Message, "written") {
		t.Errorf("the page saw %+v", r.Errors)
	}
	if len(a.Asked()) != 1 || r.Untrusted == "" {
		t.Error("another's row came back unasked or unmarked")
	}
	rows, err := client.Call(t.Context(), srv.Client, api.ListDocuments, api.ListDocumentsInput{Target: target, Collection: "votes"})
	if err != nil || len(rows.Items) != 1 {
		t.Errorf("the real collection holds %+v: %v", rows.Items, err)
	}
}

func TestAFaultIsListedOnceInAToolsWords(t *testing.T) {
	t.Parallel()
	a := mcptest.Start(t, nil, mcptest.Options{}, checks.Register)
	var r report
	a.OK("check", mcptest.Args{"file_path": a.Write("a.html", `<p>a<script src="http://127.0.0.1:1/a.js"></script>`), "no_screenshot": true}, &r)
	if len(r.Warnings) != 0 || len(r.Errors) != 1 || !strings.Contains(r.Errors[0].Message, "was blocked; save a copy beside the page") {
		t.Errorf("got %+v", r)
	}
}
