//go:build unix

package pipeline_test

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/client"
	"github.com/offprint-dev/offprint/design"
	"github.com/offprint-dev/offprint/design/config"
	"github.com/offprint-dev/offprint/design/pipeline"
	"github.com/offprint-dev/offprint/internal/testserver"
)

// through puts a proxy before the server. An error from answered loses the server's answer.
func (c *clone) through(s *testserver.Server, answered func(operation string) error) {
	target, _ := url.Parse(s.URL)
	proxy := httptest.NewServer(&httputil.ReverseProxy{
		Transport:      client.NewTransport(),
		Rewrite:        func(r *httputil.ProxyRequest) { r.SetURL(target) },
		ModifyResponse: func(r *http.Response) error { return answered(strings.TrimPrefix(r.Request.URL.Path, api.Prefix)) },
		ErrorHandler:   func(w http.ResponseWriter, _ *http.Request, _ error) { w.WriteHeader(http.StatusBadGateway) },
	})
	c.Cleanup(proxy.Close)
	c.remote.Client, _ = client.New(proxy.URL, s.Token)
}

func TestASyncThatIsOvertakenComparesAgain(t *testing.T) {
	t.Parallel()
	s := testserver.Start(t)
	slow := newClone(t, s)
	slow.sync(flags{}, "", "")
	fast := slow.another(s)
	fast.write(alert, box("Alert", "pink"))
	slow.write(".design-sync/conventions.md", "Be brief.")

	// The other sync lands after the server has heard the manifest, and before the bytes.
	offered, landed, result := make(chan struct{}), make(chan struct{}), make(chan error, 1)
	var once atomic.Bool
	slow.through(s, func(operation string) error {
		if operation == api.Publish.Name && !once.Swap(true) {
			close(offered)
			<-landed
		}
		return nil
	})
	go func() {
		defer close(landed)
		select {
		case <-offered:
			_, err := pipeline.Sync(t.Context(), fast.options(flags{AcceptChanges: true}))
			result <- err
		case <-t.Context().Done():
		}
	}()
	slow.sync(flags{}, notOK, "full [alert--plain] pending[Alert] proposed")
	if err := <-result; err != nil {
		t.Fatal(err)
	}
	fast.sync(flags{}, "", "skip [] unchanged v2")
}

func TestConsentComesFirstAndALostAnswerMakesNoTwin(t *testing.T) {
	t.Parallel()
	s := testserver.Start(t)
	c, quick := newClone(t, s), flags{NoRenderCheck: true}
	var calls atomic.Int32
	c.through(s, func(string) error {
		if calls.Add(1) == 2 {
			return errors.New("lost")
		}
		return nil
	})
	c.remote.Consent = func(_ context.Context, leaving pipeline.Outgoing) error {
		return artifact.Errorf(artifact.CodeForbidden, "no to %s", leaving.Title)
	}
	if v := c.sync(quick, artifact.CodeForbidden, "skip []"); calls.Load() != 0 || v.Errors[0].Message != "no to fixture" {
		t.Fatalf("%d calls were made without consent: %+v", calls.Load(), v.Errors)
	}
	c.remote.Consent = nil
	c.sync(quick, artifact.CodeUnreachable, "skip []")
	c.write(".design-sync/conventions.md", "Be brief.")
	v := c.sync(quick, "", "skip [] updated v2")
	if all, err := client.Call(t.Context(), s.Client, api.ListArtifacts, api.ListArtifactsInput{}); err != nil || len(all.Items) != 1 {
		t.Errorf("projects: %+v, %v", all, err)
	}

	if _, err := client.Call(t.Context(), s.Client, api.DeleteArtifact, api.Target{Artifact: v.Project}); err != nil {
		t.Fatal(err)
	}
	c.warned(c.sync(quick, "", "skip [] created v1"), pipeline.WarnRecreated)
	c.remote.Project = v.Project
	c.sync(quick, artifact.CodeNotFound, "")
}

func TestCreateImportAndExport(t *testing.T) {
	t.Parallel()
	s := testserver.Start(t)
	c, elsewhere := newClone(t, s), t.TempDir()
	project, err := pipeline.Create(t.Context(), c.dir, c.remote, "Our kit")
	if err == nil {
		_, err = pipeline.Import(t.Context(), elsewhere, c.remote, project.ID)
	}
	for _, dir := range []string{c.dir, elsewhere} {
		if saved, _ := config.Load(dir); err != nil || saved.Project != project.URL {
			t.Fatalf("the config is %+v: %v", saved, err)
		}
	}
	page := s.Publish(t, "", "a.md", map[string]string{"a.md": "# A"})
	if _, err := pipeline.Import(t.Context(), elsewhere, c.remote, page.ID); !artifact.Is(err, artifact.CodeInvalid) {
		t.Errorf("importing a page gave %v", err)
	}

	files := map[string]string{design.ReadmePath: "# Kit", design.BundleJS: "export {}"}
	c.replace(files)
	at, linked, outside := api.VersionInput{Target: api.Target{Artifact: project.ID}}, t.TempDir(), t.TempDir()
	if err := os.Symlink(outside, filepath.Join(linked, "bundle")); err != nil {
		t.Fatal(err)
	}
	c.write(design.ReadmePath, "mine")
	for dir, code := range map[string]artifact.Code{linked: artifact.CodeUnsafePath, c.dir: artifact.CodeConflict} {
		_, err := pipeline.Export(t.Context(), c.remote, at, dir)
		if _, written := os.Stat(filepath.Join(dir, design.BundleJS)); !artifact.Is(err, code) || written == nil {
			t.Errorf("wanted %s and nothing written, and got %v", code, err)
		}
	}
	files[".envrc"] = "x"
	c.replace(files)
	if _, err := pipeline.Export(t.Context(), c.remote, at, outside); !artifact.Is(err, artifact.CodeUnsafePath) {
		t.Errorf("a dotfile gave %v", err)
	}
}
