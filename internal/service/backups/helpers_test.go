//go:build unix

package backups_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/client"
	"github.com/offprint-dev/offprint/design"
	"github.com/offprint-dev/offprint/internal/assert"
	"github.com/offprint-dev/offprint/internal/backup"
	"github.com/offprint-dev/offprint/internal/server"
	"github.com/offprint-dev/offprint/internal/service"
	"github.com/offprint-dev/offprint/internal/store"
	"github.com/offprint-dev/offprint/internal/testserver"
)

// lab is a server, as its owner sees it.
type lab struct {
	*testserver.Server
	t   *testing.T
	dir string
}

func start(t *testing.T, database string) *lab {
	dir := t.TempDir()
	return &lab{testserver.Start(t, func(c *server.Config) { c.DataDir, c.Database, c.AllowPrivateWebhooks = dir, database, true }), t, dir}
}

// as is the same server, as another user sees it.
func (l *lab) as(c *client.Client) *lab {
	s := *l.Server
	s.Client = c
	return &lab{&s, l.t, l.dir}
}

func must[In, Out any](l *lab, op api.Op[In, Out], in In) Out {
	l.t.Helper()
	return testserver.Call(l.t, l.Client, op, in)
}

func (l *lab) read(d api.Download) []byte {
	defer d.Body.Close()
	data, err := io.ReadAll(d.Body)
	assert.OK(l.t, err)
	return data
}

func (l *lab) backup() []byte { return l.read(must(l, api.Backup, api.None{})) }

func upload(data []byte) api.Upload {
	return api.Upload{Body: bytes.NewReader(data), Length: int64(len(data))}
}

func (l *lab) restore(data []byte) api.Restored {
	l.t.Helper()
	done := must(l, api.Restore, api.RestoreInput{Upload: upload(data)})
	if checked := must(l, api.CheckStorage, api.CheckInput{}); len(checked.Problems) > 0 || checked.Versions == 0 {
		l.t.Fatalf("after the restore, a check gives %+v", checked)
	}
	return done
}

func (l *lab) page(id, text string) api.Target {
	return api.Target{Artifact: l.Publish(l.t, id, "a.md", map[string]string{"a.md": text}).ID}
}

func (l *lab) asset(target api.Target, text string) api.AssetInput {
	in := api.UploadAssetInput{Upload: upload([]byte(text)), Target: target, Name: "a.txt", Size: int64(len(text))}
	return api.AssetInput{Target: target, Asset: must(l, api.UploadAsset, in).ID}
}

func vote(target api.Target, id string) api.SetDocumentInput {
	var in api.SetDocumentInput
	in.Target, in.Collection, in.ID, in.Data = target, "votes", id, json.RawMessage(`{"for":"é"}`)
	return in
}

// filled is what fill made.
type filled struct {
	page, project api.Target
	token, link   string
	posts         chan api.Event
}

// fill puts rows in every table. The page is titled a.md, and the project Files.
func (l *lab) fill() (f filled) {
	ctx, db := l.t.Context(), l.Core.Store
	const source = "# Plan\n\n```decision\nid: db\nquestion: Which?\noptions: [pg, lite]\n```\n"
	f.page = l.page("", "first")
	account, err := db.AccountOf(ctx, "https://id.example.com", "1", "ann")
	assert.OK(l.t, err)
	token, actor := service.NewSecret(), artifact.Actor{User: account.User, Credential: artifact.NewID(), Scope: artifact.ScopeFull}
	assert.OK(l.t, db.AddCredential(ctx, store.Credential{Actor: actor, Kind: store.KindSignIn}, token))
	browser, err := client.New(l.URL, token)
	assert.OK(l.t, err)
	ann := l.as(browser)
	l.Share(l.t, f.page.Artifact, "ann", artifact.RoleCommenter)
	l.Publish(l.t, f.page.Artifact, "a.md", map[string]string{"a.md": source, "b.bin": "\x00\xff\n"}, func(m *artifact.Manifest) {
		assert.OK(l.t, json.Unmarshal([]byte(`{"decisions":true,"db":{"votes":"commenters"}}`), &m.Capabilities))
	})
	f.token, f.link = token, l.Link(l.t, f.page.Artifact, artifact.RoleViewer)
	thread := must(ann, api.AddComment, api.AddCommentInput{Target: f.page, Text: "Why? ☃"})
	must(l, api.ResolveThread, api.ThreadInput{Target: f.page, Thread: thread.ID})
	must(ann, api.ResolveDecision, api.ResolveDecisionInput{Target: f.page, Decision: "db", Version: 2, Choices: []string{"pg"}})
	must(ann, api.RequestAccess, api.RequestAccessInput{Target: f.page, Role: artifact.RoleEditor})
	must(l, api.SetDocument, vote(f.page, "one"))
	l.asset(f.page, "an asset")
	assert.OK(l.t, db.BindTasks(ctx, f.page.Artifact, "tracker"))
	_, err = db.WriteTask(ctx, f.page.Artifact, "tracker", "é", func(t *api.Task) error { t.Title = "Fix it"; return nil })
	assert.OK(l.t, err)
	_, err = db.ClaimOutput(ctx, store.Output{Artifact: f.page.Artifact, Request: "r"}, 0, func(_, _ api.AssetUsage) (int64, error) { return 1, nil })
	assert.OK(l.t, err)
	assert.OK(l.t, db.Subscribe(ctx, "bridge", f.page.Artifact, api.Subscription{}))
	must(l, api.SubmitRun, testserver.RunInput("report", "{}\n"))
	assert.OK(l.t, db.MarkDamaged(ctx, f.page.Artifact, artifact.Sum([]byte("lost")), ""))
	_, err = db.PutPlugin(ctx, store.Plugin{ID: "notes", Manifest: `{"id":"notes"}`, Digest: "0"}, "1.0.0", strings.NewReader("an archive"))
	assert.OK(l.t, err)
	assert.OK(l.t, db.SavePluginSettings(ctx, "notes", []store.PluginSetting{{Key: "room", Value: `"é"`}}))
	_, err = db.SetStored(ctx, "notes", api.SetStoredInput{Key: "é", Value: json.RawMessage(`[1]`)})
	assert.OK(l.t, err)

	first, second := testserver.Input("", map[string]string{"a": "one"}), testserver.Input("", map[string]string{"a": "two"})
	first.Kind, first.Key, first.Source = artifact.KindDesign, artifact.NewID(), &api.Source{Commit: strings.Repeat("a", 40), Branch: "main"}
	f.project.Artifact = must(l, api.Publish, first).ID
	second.Kind, second.Artifact, second.Propose = artifact.KindDesign, f.project.Artifact, true
	must(l, api.Publish, second)
	third := testserver.Input("", map[string]string{"a": "three"})
	third.Kind, third.Artifact, third.Propose = artifact.KindDesign, f.project.Artifact, true
	must(l, api.PurgeVersion, api.VersionInput{Target: f.project, Proposal: must(l, api.Publish, third).Proposal})
	must(l, api.SetGrades, api.SetGradesInput{FindGradesInput: graded(f.project), Accept: true})

	f.posts = make(chan api.Event, 100)
	receiver := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		var e api.Event
		if err := json.NewDecoder(r.Body).Decode(&e); err != nil {
			l.t.Error(err)
		}
		f.posts <- e
	}))
	l.t.Cleanup(receiver.Close)
	must(l, api.AddWebhook, api.AddWebhookInput{Target: f.page, URL: receiver.URL, Events: []api.EventType{api.EventComment}})
	must(l, api.AddComment, api.AddCommentInput{Target: f.page, Text: "Second"})
	<-f.posts
	for len(must(l, api.ListDeliveries, api.ListDeliveriesInput{Target: f.page}).Items) == 0 {
		time.Sleep(5 * time.Millisecond)
	}
	return f
}

func graded(project api.Target) api.FindGradesInput {
	return api.FindGradesInput{Target: project, Subjects: []design.Subject{{ID: "a--b"}}}
}

// rowCounts reads a backup, and counts the rows of each table.
func rowCounts(t *testing.T, data []byte) map[string]int {
	r, err := backup.NewReader(bytes.NewReader(data))
	assert.OK(t, err)
	counts := map[string]int{}
	for {
		part, err := r.Next()
		if errors.Is(err, io.EOF) {
			return counts
		}
		if assert.OK(t, err); part.Kind == backup.KindRows {
			var rows store.EncodedRows
			assert.OK(t, r.JSON(&rows))
			counts[part.Name] += len(rows.Values)
		}
	}
}

func wantEveryTableFilled(t *testing.T, data []byte) {
	t.Helper()
	tables, err := store.Tables()
	assert.OK(t, err)
	counts := rowCounts(t, data)
	for _, table := range tables {
		if counts[table] == 0 && !slices.Contains(store.UnrestoredTables(), table) {
			t.Errorf("the table %s is empty: fill it, and write a sample with -sample", table)
		}
	}
}

// wantFilled reads back through the API what fill made, and returns the page.
func (l *lab) wantFilled() (page api.Target) {
	l.t.Helper()
	var project api.Target
	for _, a := range must(l, api.ListArtifacts, api.ListArtifactsInput{}).Items {
		if a.Title == "a.md" {
			page.Artifact = a.ID
		} else {
			project.Artifact = a.ID
		}
	}
	me := must(l, api.WhoAmI, api.None{}).User
	sharing := must(l, api.GetSharing, page)
	threads := must(l, api.ListThreads, api.ListThreadsInput{Target: page}).Items
	assets := must(l, api.ListAssets, api.ListAssetsInput{Target: page})
	asset := l.read(must(l, api.ReadAsset, api.AssetInput{Target: page, Asset: assets.Items[0].ID}))
	document := must(l, api.GetDocument, vote(page, "one").DocumentInput)
	answer := must(l, api.ListDecisions, api.VersionInput{Target: page}).Items[0].Answer
	for what, ok := range map[string]bool{
		"owner":      sharing.Owner == me && document.Author == me,
		"people":     len(sharing.People) == 1 && sharing.People[0].Name == "ann" && len(sharing.Requests) == 1,
		"audience":   sharing.Audience == artifact.AudiencePeople && len(sharing.Links) == 0,
		"versions":   len(must(l, api.ListVersions, api.ListVersionsInput{Target: page}).Items) == 2,
		"threads":    len(threads) == 2 && threads[0].Resolved && threads[0].Messages[0].Text == "Why? ☃",
		"assets":     string(asset) == "an asset" && assets.Usage.Count == 1,
		"documents":  string(document.Data) == `{"for":"é"}` && must(l, api.ListCollections, page).Items[0].Documents == 1,
		"answers":    answer != nil && answer.By.Name == "ann",
		"inbox":      len(must(l, api.ListInbox, api.ListInboxInput{}).Items) > 0,
		"deliveries": len(must(l, api.ListDeliveries, api.ListDeliveriesInput{Target: page}).Items) == 1,
		"syncs":      len(must(l, api.ListSyncs, api.ListVersionsInput{Target: project}).Items) == 1,
		"proposals":  len(must(l, api.ListProposals, api.ListVersionsInput{Target: project}).Items) == 1,
		"grades":     must(l, api.FindGrades, graded(project)).Grades[0].Accepted,
	} {
		if !ok {
			l.t.Errorf("%s did not come back", what)
		}
	}
	return page
}
