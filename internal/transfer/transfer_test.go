package transfer_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/client"
	"github.com/offprint-dev/offprint/design"
	"github.com/offprint-dev/offprint/internal/assert"
	"github.com/offprint-dev/offprint/internal/testserver"
	"github.com/offprint-dev/offprint/internal/transfer"
)

func page(text string) map[string]string {
	return map[string]string{"a.md": "# Plan\n\n" + text + "\n", "same.txt": "in every version", "empty.txt": ""}
}

func digests(t *testing.T, c *client.Client, id string) (all []artifact.Digest) {
	for _, v := range testserver.Call(t, c, api.ListVersions, api.ListVersionsInput{Target: api.Target{Artifact: id}}).Items {
		all = append(all, v.Digest)
	}
	return all
}

// talk is what a reader learns from an artifact's threads.
func talk(t *testing.T, c *client.Client, id string) (lines []string) {
	for _, thread := range testserver.Call(t, c, api.ListThreads, api.ListThreadsInput{Target: api.Target{Artifact: id}}).Items {
		lines = append(lines, fmt.Sprint(thread.Version, thread.Resolved, thread.Outdated, thread.Quote, thread.Line))
		for _, m := range thread.Messages {
			lines = append(lines, fmt.Sprintf("%s %s %d %.20s", m.Author, m.Created, len(m.Text), m.Text))
		}
	}
	return lines
}

// reviewed publishes four versions, with a thread that is outdated and one that is resolved.
func reviewed(t *testing.T, s *testserver.Server) (target api.Target, first api.ThreadInput) {
	target.Artifact = s.Publish(t, "", "a.md", page("Ship in March.\n\nHire two people.")).ID
	ann, _ := s.User(t, "ann")
	s.Share(t, target.Artifact, "ann", artifact.RoleCommenter)
	thread := testserver.Call(t, ann, api.AddComment, api.AddCommentInput{Target: target, Text: "Too soon", Anchor: api.Anchor{Quote: "March"}})
	first = api.ThreadInput{Target: target, Thread: thread.ID}
	testserver.Call(t, s.Client, api.Reply, api.ReplyInput{ThreadInput: first, Text: "Agreed"})
	s.Publish(t, target.Artifact, "a.md", page("Hire two people."))
	thread = testserver.Call(t, ann, api.AddComment, api.AddCommentInput{Target: target, Text: "Who?", Anchor: api.Anchor{Quote: "two people"}})
	testserver.Call(t, s.Client, api.ResolveThread, api.ThreadInput{Target: target, Thread: thread.ID})
	testserver.Call(t, s.Client, api.Rollback, api.VersionInput{Target: target, Version: 1})
	s.Publish(t, target.Artifact, "a.md", page("A preface.\n\nAnd more.\n\nHire two people."))
	return target, first
}

func expectSame(t *testing.T, from, to *client.Client, original, copied string) {
	t.Helper()
	if a, b := digests(t, from, original), digests(t, to, copied); !slices.Equal(a, b) {
		t.Errorf("versions %v became %v", a, b)
	}
	if a, b := talk(t, from, original), talk(t, to, copied); !slices.Equal(a, b) {
		t.Errorf("threads %q became %q", a, b)
	}
}

func TestCopyAndCatchUp(t *testing.T) {
	t.Parallel()
	from, to := testserver.Start(t), testserver.Start(t)
	target, thread := reviewed(t, from)
	testserver.Call(t, from.Client, api.UploadAsset, api.UploadAssetInput{Upload: api.Upload{Body: strings.NewReader("text"), Length: 4}, Target: target, Size: 4})
	to.User(t, "ann")
	run := func() (transfer.Result, error) {
		return transfer.Copy(t.Context(), transfer.Options{From: from.Client, To: to.Client, Artifact: target.Artifact})
	}
	made, err := run()
	assert.OK(t, err)
	expectSame(t, from.Client, to.Client, target.Artifact, made.ID)
	if left := fmt.Sprint(made.LeftBehind); made.Status != api.Created || made.Audience != artifact.AudiencePrivate || made.Versions != 4 || made.Threads != 2 ||
		!strings.Contains(left, "{assets") || !strings.Contains(left, "{sharing") {
		t.Errorf("%+v", made)
	}
	copied := testserver.Call(t, to.Client, api.GetThread, api.ThreadInput{Target: api.Target{Artifact: made.ID}, Thread: thread.Thread})
	if m := copied.Messages[0]; m.Author != "ann" || !m.Imported || m.AuthorID != made.Owner.ID || !copied.Outdated {
		t.Errorf("%+v", copied)
	}
	if again, err := run(); err != nil || again.ID != made.ID || again.Status != api.Unchanged || again.UploadedBytes != 0 {
		t.Errorf("%+v, %v", again, err)
	}

	// More than one request can hold: JSON spends six bytes on each of these characters.
	for range 20 {
		testserver.Call(t, from.Client, api.Reply, api.ReplyInput{ThreadInput: thread, Text: strings.Repeat("<", api.MaxCommentLength)})
	}
	from.Publish(t, target.Artifact, "a.md", page("Five"))
	if more, err := run(); err != nil || more.Status != api.Updated || more.Versions != 1 || more.UploadedBytes != int64(len(page("Five")["a.md"])) {
		t.Errorf("%+v, %v", more, err)
	}
	expectSame(t, from.Client, to.Client, target.Artifact, made.ID)

	from.Publish(t, target.Artifact, "a.md", page("Ours"))
	theirs := to.Publish(t, made.ID, "a.md", page("Theirs"))
	if _, err := run(); !artifact.Is(err, artifact.CodeConflict) || digests(t, to.Client, made.ID)[0] != theirs.Digest {
		t.Errorf("after both changed: %v", err)
	}
	testserver.Call(t, to.Client, api.DeleteArtifact, api.Target{Artifact: made.ID})
	fresh, err := run()
	assert.OK(t, err)
	expectSame(t, from.Client, to.Client, target.Artifact, fresh.ID)
}

func TestCopyClosesGaps(t *testing.T) {
	t.Parallel()
	from, to := testserver.Start(t), testserver.Start(t)
	// Each letter is a version's text. Version 2 is purged, and at the bar a first copy is made.
	for history, want := range map[string]int{"ASB": 2, "AS|B": 3, "ASB|C": 4, "A|SB": 2, "ASAB": 2, "AS|A": 3} {
		var target api.Target
		run := func() transfer.Result {
			made, err := transfer.Copy(t.Context(), transfer.Options{From: from.Client, To: to.Client, Artifact: target.Artifact})
			assert.OK(t, err)
			return made
		}
		var head api.Published
		for _, letter := range history {
			if letter == '|' {
				run()
				continue
			}
			head = from.Publish(t, target.Artifact, "a.md", page(string(letter)))
			target.Artifact = head.ID
		}
		testserver.Call(t, from.Client, api.PurgeVersion, api.VersionInput{Target: target, Version: 2})
		if made, again := run(), run(); made.Head != want || made.Digest != head.Digest || again.Status != api.Unchanged {
			t.Errorf("%s became %d versions, and then was %s", history, made.Head, again.Status)
		}
	}
}

func TestCopyResumesAfterAnyLostAnswer(t *testing.T) {
	t.Parallel()
	from, to := testserver.Start(t), testserver.Start(t)
	target, _ := reviewed(t, from)
	address, err := url.Parse(to.URL)
	assert.OK(t, err)
	proxy := &httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) { r.SetURL(address) }}
	var untilLoss atomic.Int64
	lossy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if untilLoss.Add(-1) == 0 {
			w.WriteHeader(http.StatusBadGateway)
			w = httptest.NewRecorder()
		}
		proxy.ServeHTTP(w, r)
	}))
	defer lossy.Close()
	c, err := client.New(lossy.URL, to.Token)
	assert.OK(t, err)
	options := transfer.Options{From: from.Client, To: c, Artifact: target.Artifact}
	for n := int64(1); ; n++ {
		untilLoss.Store(n)
		if _, err := transfer.Copy(t.Context(), options); err == nil && n > 8 {
			return
		} else if !artifact.Is(err, artifact.CodeUnreachable) {
			t.Fatalf("with answer %d lost: %v", n, err)
		}
		made, err := transfer.Copy(t.Context(), options)
		assert.OK(t, err)
		expectSame(t, from.Client, to.Client, target.Artifact, made.ID)
		if all := testserver.Call(t, to.Client, api.ListArtifacts, api.ListArtifactsInput{}).Items; len(all) != 1 {
			t.Fatalf("with answer %d lost there are %d artifacts", n, len(all))
		}
		testserver.Call(t, to.Client, api.DeleteArtifact, api.Target{Artifact: made.ID})
	}
}

func TestAPinFollowsItsProject(t *testing.T) {
	t.Parallel()
	from, to := testserver.Start(t), testserver.Start(t)
	files := map[string]string{design.BundleJS: "export {}"}
	for i := range 400 {
		files[fmt.Sprint("static/", i, ".txt")] = fmt.Sprint(i)
	}
	in := testserver.Input("", files)
	in.Kind, in.Key = artifact.KindDesign, artifact.NewID()
	project := testserver.Call(t, from.Client, api.Publish, in)
	id := from.Publish(t, "", "a.md", page("Mock-up")).ID
	from.Publish(t, id, "a.md", page("Mock-up"), func(m *artifact.Manifest) { m.Design = artifact.Pin{Artifact: project.ID, Version: 1} })
	run := func(c *client.Client, id string) (transfer.Result, error) {
		return transfer.Copy(t.Context(), transfer.Options{From: from.Client, To: c, Artifact: id})
	}

	if _, err := run(to.Client, id); err == nil || !strings.Contains(artifact.AsError(err).Hint, "publisher copy "+project.ID) {
		t.Fatalf("before its project: %v", err)
	}
	if all := testserver.Call(t, to.Client, api.ListArtifacts, api.ListArtifactsInput{}).Items; len(all) > 0 {
		t.Errorf("a refused copy left %v", all)
	}
	system, err := run(to.Client, project.ID)
	assert.OK(t, err)
	made, err := run(to.Client, id)
	assert.OK(t, err)
	if system.Kind != artifact.KindDesign || system.Digest != project.Digest || made.Contract.Design != (artifact.Pin{Artifact: system.ID, Version: 1}) {
		t.Errorf("%+v pins %+v", made, system)
	}

	testserver.Call(t, from.Client, api.DeleteArtifact, api.Target{Artifact: project.ID})
	bob, _ := to.User(t, "bob")
	if bare, err := run(bob, id); err != nil || bare.Head != 1 || bare.LeftBehind[0].Code != "design_pin" {
		t.Errorf("without its project: %+v, %v", bare, err)
	}
}
