//go:build unix

package e2e

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/client"
	"github.com/offprint-dev/offprint/internal/assert"
	"github.com/offprint-dev/offprint/internal/testserver"
)

// absent is what a fact reads as when the server does not find it.
const absent = "absent"

// ledger writes to a server that is being killed, and remembers what that has promised.
type ledger struct {
	t      *testing.T
	client *client.Client
	// pages are never deleted. All writers share them.
	pages []api.Target

	mu     sync.Mutex
	facts  map[string]*fact
	counts map[string]int
}

// fact is something that can be read back.
type fact struct {
	read func() (string, error)
	// allowed is the last acknowledged value, and those sent since whose answers were lost.
	allowed  []string
	verified bool
}

func ask[In, Out any](l *ledger, op api.Op[In, Out], in In) (Out, error) {
	return client.Call(l.t.Context(), l.client, op, in)
}

func (l *ledger) count(what string, n int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.counts[what] += n
}

// record notes the outcome of a write, and returns its error.
func (l *ledger) record(kind, name, value string, read func() (string, error), err error) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	f := l.facts[name]
	if f == nil {
		f = &fact{read: read, allowed: []string{absent}}
		l.facts[name] = f
	}
	if err == nil {
		l.counts[kind]++
		f.allowed = nil
	}
	f.allowed, f.verified = append(f.allowed, value), false
	return err
}

// verify reads back up to limit of the facts that are not yet verified, and reports whether that was all.
func (l *ledger) verify(limit int) bool {
	for name, f := range l.facts {
		if f.verified {
			continue
		}
		if limit--; limit < 0 {
			return false
		}
		got, err := f.read()
		if artifact.Is(err, artifact.CodeNotFound) {
			got, err = absent, nil
		}
		if f.verified = true; err != nil || !slices.Contains(f.allowed, got) {
			l.t.Errorf("%s is %q (%v), not one of %q", name, got, err, f.allowed)
		}
	}
	return true
}

// reopen has every fact verified again, and checks that the versions whose answers were lost are whole.
func (l *ledger) reopen() {
	for _, f := range l.facts {
		f.verified = false
	}
	for _, page := range l.pages {
		a, err := ask(l, api.GetArtifact, api.VersionInput{Target: page})
		assert.OK(l.t, err)
		for number := 1; number <= a.Head; number++ {
			if l.facts[versionName(page, number)] == nil {
				_, err := l.version(page, number)()
				assert.OK(l.t, err)
				l.count("versions kept though unanswered", 1)
			}
		}
	}
}

// seededVersion makes a version whose title is all that it takes to make it again.
func seededVersion(seed uint64) (api.PublishInput, map[string]string) {
	noise := func(seed uint64, limit int) string {
		source := rand.NewChaCha8(artifact.Sum(strconv.AppendUint(nil, seed, 10)))
		data := make([]byte, rand.New(source).IntN(limit))
		_, _ = source.Read(data) // it cannot fail
		return string(data)
	}
	files := map[string]string{"index.md": fmt.Sprintf("# %d\n", seed), "own.bin": noise(seed, 64<<10), "shared.bin": noise(seed%8, 16<<10)}
	if seed%16 == 0 {
		files["large.bin"] = noise(seed+1, 2*artifact.MiB)
	}
	in := testserver.Input("index.md", files)
	in.Manifest.Title = strconv.FormatUint(seed, 10)
	return in, files
}

func versionName(a api.Target, number int) string {
	return fmt.Sprintf("version %d of %s", number, a.Artifact)
}

// version reads a version's title, having compared its every byte with what that stands for.
func (l *ledger) version(a api.Target, number int) func() (string, error) {
	return func() (string, error) {
		in := api.ReadFilesInput{VersionInput: api.VersionInput{Target: a, Version: number}}
		v, err := ask(l, api.GetVersion, in.VersionInput)
		if err != nil {
			return "", err
		}
		seed, _ := strconv.ParseUint(v.Manifest.Title, 10, 64) // any other title fails the comparison
		sent, files := seededVersion(seed)
		var want []byte
		for _, f := range sent.Manifest.Files {
			in.Paths, want = append(in.Paths, f.Path), append(want, files[f.Path]...)
		}
		download, err := ask(l, api.ReadFiles, in)
		if err != nil {
			return "", errors.New("it is listed, but: " + err.Error()) // and so must not pass for absent
		}
		defer download.Body.Close()
		got, err := io.ReadAll(download.Body)
		if err == nil && (!bytes.Equal(got, want) || v.Manifest.Digest() != sent.Manifest.Digest()) {
			err = fmt.Errorf("%s is not what was sent", versionName(a, number))
		}
		return v.Manifest.Title, err
	}
}

// send publishes a new version to an artifact or, with no id, creates one.
func (l *ledger) send(random *rand.Rand, id string) (api.Published, error) {
	for {
		in, _ := seededVersion(random.Uint64())
		if in.Artifact, in.Force = id, true; id == "" {
			in.Key = artifact.NewID()
		}
		out, err := ask(l, api.Publish, in)
		// With a grace period of a second, a collection may overtake an upload.
		if err != nil && strings.Contains(err.Error(), "reclaimed it as abandoned") {
			l.count("uploads overtaken by gc", 1)
			continue
		}
		out.Title = in.Manifest.Title
		return out, err
	}
}

func (l *ledger) furnish(random *rand.Rand) {
	for range 2 {
		out, err := l.send(random, "")
		page := api.Target{Artifact: out.ID}
		assert.OK(l.t, l.record("publishes", versionName(page, 1), out.Title, l.version(page, 1), err))
		l.pages = append(l.pages, page)
	}
}

func (l *ledger) page(random *rand.Rand) api.Target { return l.pages[random.IntN(len(l.pages))] }

func (l *ledger) publish(random *rand.Rand) error {
	page := l.page(random)
	out, err := l.send(random, page.Artifact)
	if err != nil {
		return err
	}
	name := versionName(page, out.Version)
	l.mu.Lock()
	if l.facts[name] != nil {
		l.t.Errorf("%s was acknowledged twice", name)
	}
	l.mu.Unlock()
	return l.record("publishes", name, out.Title, l.version(page, out.Version), nil)
}

func (l *ledger) comment(random *rand.Rand) error {
	page, text := l.page(random), fmt.Sprintf("Café %d", random.Uint64())
	thread, err := ask(l, api.AddComment, api.AddCommentInput{Target: page, Text: text})
	if err != nil {
		return err
	}
	return l.record("comments", "thread "+thread.ID, text, func() (string, error) {
		got, err := ask(l, api.GetThread, api.ThreadInput{Target: page, Thread: thread.ID})
		if err != nil {
			return "", err
		}
		return got.Messages[0].Text, nil
	}, nil)
}

func (l *ledger) document(random *rand.Rand) error {
	in := api.DocumentInput{Target: l.page(random), Collection: "notes", ID: strconv.Itoa(random.IntN(20))}
	read := func() (string, error) {
		d, err := ask(l, api.GetDocument, in)
		return string(d.Data), err
	}
	name, change := fmt.Sprint("document ", in), api.ChangeDocumentInput{DocumentInput: in}
	value := fmt.Sprintf(`{"n":"%d"}`, random.Uint64())
	_, err := ask(l, api.SetDocument, api.SetDocumentInput{ChangeDocumentInput: change, Data: json.RawMessage(value)})
	if l.record("document writes", name, value, read, err) != nil || random.IntN(4) != 0 {
		return err
	}
	_, err = ask(l, api.DeleteDocument, change)
	return l.record("document deletes", name, absent, read, err)
}

// churn makes an artifact and deletes it, and then leaves it so, brings it back or purges it.
func (l *ledger) churn(random *rand.Rand) error {
	out, err := l.send(random, "")
	if err != nil {
		return err
	}
	a := api.Target{Artifact: out.ID}
	record := func(kind, value string, err error) error {
		return l.record(kind, versionName(a, 1), value, l.version(a, 1), err)
	}
	_ = record("creates", out.Title, nil)
	if _, err = ask(l, api.DeleteArtifact, a); record("deletes", absent, err) != nil {
		return err
	}
	switch random.IntN(4) {
	case 0:
		return nil
	case 1:
		if _, err = ask(l, api.Purge, a); err != nil {
			return err
		}
		return l.record("purges", "undeleting the purged "+a.Artifact, absent, func() (string, error) {
			_, err := ask(l, api.Undelete, a)
			return "possible", err
		}, nil)
	}
	_, err = ask(l, api.Undelete, a)
	return record("undeletes", out.Title, err)
}

func (l *ledger) collect(*rand.Rand) error {
	out, err := ask(l, api.CollectGarbage, api.CollectInput{Grace: 1})
	if err == nil {
		l.count("collections", 1)
		l.count("packs collected", out.Packs)
	}
	return err
}
