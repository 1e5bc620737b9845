//go:build unix

package server_test

import (
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/client"
	"github.com/offprint-dev/offprint/design"
	"github.com/offprint-dev/offprint/internal/server"
	"github.com/offprint-dev/offprint/internal/testpg"
	"github.com/offprint-dev/offprint/internal/testserver"
)

func get(t *testing.T, url, token string) (int, string) {
	t.Helper()
	req, _ := http.NewRequestWithContext(t.Context(), http.MethodGet, url, nil)
	req.Header.Set("Authorization", "Bearer "+token)
	resp, err := client.NewTransport().RoundTrip(req)
	if err != nil {
		t.Fatal(err)
	}
	defer resp.Body.Close()
	body, _ := io.ReadAll(resp.Body)
	return resp.StatusCode, string(body)
}

func project(id, commit string, files map[string]string) api.PublishInput {
	in := testserver.Input("", files)
	in.Kind, in.Force, in.Source = artifact.KindDesign, true, &api.Source{Commit: commit, Branch: "main", Default: true}
	if in.Artifact = id; id == "" {
		in.Key = "project"
	}
	return in
}

func TestSyncsProposalsAndGrades(t *testing.T) {
	for engine, database := range map[string]string{"sqlite": "", "postgres": testpg.Start(t).Database(t)} {
		t.Run(engine, func(t *testing.T) {
			s := testserver.Start(t, func(c *server.Config) { c.Database = database })
			head := map[string]string{"static/logo.txt": "old"}
			target := api.Target{Artifact: testserver.Call(t, s.Client, api.Publish, project("", "a1", head)).ID}
			testserver.Call(t, s.Client, api.Publish, project(target.Artifact, "b2", head))
			testserver.Call(t, s.Client, api.Publish, project(target.Artifact, "b2", head))
			syncs := testserver.Call(t, s.Client, api.ListSyncs, api.ListVersionsInput{Target: target}).Items
			if len(syncs) != 2 || syncs[0].Commit != "b2" || syncs[0].Version != 1 || !syncs[1].Default {
				t.Errorf("syncs: %+v", syncs)
			}

			before, after := artifact.Sum([]byte("before")), artifact.Sum([]byte("after"))
			review := `{"changes":[{"component":"A|` + "`" + `","kind":"changed","subject":{"id":"a--b","before":{"pixels":"` +
				before.String() + `"},"after":{"key":"` + after.String() + `"}}}]}`
			var proposed api.Published
			for range 2 {
				in := project(target.Artifact, "c3", map[string]string{"static/logo.txt": "new", design.ReviewPath: review})
				in.Propose = true
				if proposed = testserver.Call(t, s.Client, api.Publish, in); proposed.Proposal != 1 || proposed.Head != 1 {
					t.Fatalf("proposed: %+v", proposed)
				}
			}
			if _, body := get(t, proposed.ContentURL+"logo.txt", s.Token); body != "new" {
				t.Errorf("the proposal serves %q", body)
			}
			if versions := testserver.Call(t, s.Client, api.ListVersions, api.ListVersionsInput{Target: target}).Items; len(versions) != 1 {
				t.Errorf("versions: %+v", versions)
			}

			elsewhere := design.Subject{ID: "a--b", Before: design.Look{Pixels: before}, After: design.Look{Pixels: before, Key: after}}
			another := design.Subject{ID: "a--b", Before: design.Look{Pixels: after}, After: elsewhere.After}
			for _, accept := range []bool{false, true} {
				testserver.Call(t, s.Client, api.SetGrades, api.SetGradesInput{FindGradesInput: api.FindGradesInput{Target: target, Subjects: []design.Subject{elsewhere}}, Accept: accept})
			}
			if got := testserver.Call(t, s.Client, api.GetReview, api.ProposalInput{Target: target, Proposal: 1}); !strings.Contains(got.Summary, "| ` A¦' ` | `  ` | changed | accepted by") {
				t.Errorf("summary: %s", got.Summary)
			}
			if got := testserver.Call(t, s.Client, api.FindGrades, api.FindGradesInput{Target: target, Subjects: []design.Subject{another}}); got.Grades[0] != nil {
				t.Errorf("a grade held for a change from another baseline: %+v", got.Grades[0])
			}
		})
	}
}

func TestAPinOpensTheBundleAndNothingElse(t *testing.T) {
	s := testserver.Start(t)
	files := map[string]string{design.BundleJS: "export {}", design.BundleImports: `{"</script>":"index.js"}`, design.CatalogPath: "{}"}
	pin := artifact.Pin{Artifact: testserver.Call(t, s.Client, api.Publish, project("", "", files)).ID, Version: 1}
	p := s.Publish(t, "", "a.md", page("# A"), func(m *artifact.Manifest) { m.Design = pin })
	if _, body := get(t, p.ContentURL, s.Token); !strings.Contains(body, `{"\u003c/script\u003e":"/_offprint/design/index.js"}`) {
		t.Errorf("the page is %s", body)
	}
	for path, want := range map[string]int{"index.js": 200, "catalog.json": 404, "../catalog.json": 404, "%2e%2e/catalog.json": 404} {
		if status, _ := get(t, p.ContentURL+"_offprint/design/"+path, s.Token); status != want {
			t.Errorf("%s gave %d", path, status)
		}
	}
	stranger, _ := s.User(t, "stranger")
	in := testserver.Input("a.md", page("# B"))
	in.Key, in.Manifest.Design = "k", pin
	if _, err := client.Call(t.Context(), stranger, api.Publish, in); !artifact.Is(err, artifact.CodeNotFound) {
		t.Errorf("pinning another's project gave %v", err)
	}
}
