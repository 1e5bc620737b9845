package documents_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/client"
	"github.com/offprint-dev/offprint/internal/cli"
	"github.com/offprint-dev/offprint/internal/document"
	"github.com/offprint-dev/offprint/internal/server"
	"github.com/offprint-dev/offprint/internal/testpg"
	"github.com/offprint-dev/offprint/internal/testserver"
)

type rules = map[string]artifact.Rule

// db is one caller's way to one artifact's documents.
type db struct {
	t      *testing.T
	client *client.Client
	target api.Target
}

func declare(t *testing.T, s *testserver.Server, id string, declared rules) db {
	t.Helper()
	p := s.Publish(t, id, "a.md", map[string]string{"a.md": "# A"}, func(m *artifact.Manifest) { m.Capabilities.DB = declared })
	return db{t, s.Client, api.Target{Artifact: p.ID}}
}

func (d db) as(s *testserver.Server, name string, role artifact.Role) db {
	d.client, _ = s.User(d.t, name)
	s.Share(d.t, d.target.Artifact, name, role)
	return d
}

// change sets a document or, with no data, deletes it.
func (d db) change(collection, id, data string, ifRevision *int64) (api.Document, error) {
	in := api.ChangeDocumentInput{DocumentInput: api.DocumentInput{Target: d.target, Collection: collection, ID: id}, IfRevision: ifRevision}
	if data == "" {
		_, err := client.Call(d.t.Context(), d.client, api.DeleteDocument, in)
		return api.Document{}, err
	}
	return client.Call(d.t.Context(), d.client, api.SetDocument, api.SetDocumentInput{ChangeDocumentInput: in, Data: []byte(data)})
}

func (d db) expect(want artifact.Code, collection, id, data string) {
	d.t.Helper()
	if _, err := d.change(collection, id, data, nil); (err != nil || want != "") && !artifact.Is(err, want) {
		d.t.Errorf("%s/%s = %.40s: got %v, want %q", collection, id, data, err, want)
	}
}

func (d db) get(collection, id string) (api.Document, error) {
	return client.Call(d.t.Context(), d.client, api.GetDocument, api.DocumentInput{Target: d.target, Collection: collection, ID: id})
}

func (d db) ids(collection string, size int, where map[string]json.RawMessage) (ids []string, pages int) {
	d.t.Helper()
	list, err := cli.Collect(api.Paging{}, func(p api.Paging) (api.List[api.Document], error) {
		p.Limit, pages = size, pages+1
		return client.Call(d.t.Context(), d.client, api.ListDocuments, api.ListDocumentsInput{Target: d.target, Paging: p, Collection: collection, Where: where})
	})
	if err != nil {
		d.t.Fatal(err)
	}
	for _, item := range list.Items {
		ids = append(ids, item.ID)
	}
	return ids, pages
}

func (d db) collections() string {
	list, err := client.Call(d.t.Context(), d.client, api.ListCollections, d.target)
	return fmt.Sprint(list.Items, err)
}

func TestRules(t *testing.T) {
	s := testserver.Start(t)
	owner := declare(t, s, "", rules{"config": artifact.RuleEditors, "notes": artifact.RuleCommenters, "votes": artifact.RuleOwn})
	one, two := owner.as(s, "one", artifact.RoleCommenter), owner.as(s, "two", artifact.RoleCommenter)
	const refused = artifact.CodeForbidden

	owner.expect("", "hidden", "secret", "1")
	one.expect(refused, "hidden", "a", "1")
	if _, err := one.get("hidden", "secret"); !artifact.Is(err, refused) || strings.Contains(one.collections(), "hidden") {
		t.Errorf("a commenter reads an undeclared collection: %v, %s", err, one.collections())
	}
	if events, err := s.Core.Store.Events(t.Context(), owner.target.Artifact, 0, 100); err != nil || strings.Contains(fmt.Sprint(events), "secret") {
		t.Errorf("the log names a hidden document: %v, %v", events, err)
	}
	one.expect(refused, "config", "a", "1")
	one.expect("", "notes", "a", "1")
	two.expect("", "notes", "a", "2")

	one.expect("", "votes", "a", "1")
	two.expect(refused, "votes", "a", "2")
	two.expect(refused, "votes", "a", "")
	owner.expect("", "votes", "a", "3")
	one.expect("", "votes", "a", "")
	two.expect("", "votes", "a", "4")
	one.expect(refused, "votes", "a", "5")

	declare(t, s, owner.target.Artifact, rules{artifact.AnyCollection: artifact.RuleEditors})
	two.expect(refused, "votes", "a", "6")
	if d, err := one.get("votes", "a"); err != nil || string(d.Data) != "4" || d.Author.Name != "two" {
		t.Errorf("after a new version: %+v, %v", d, err)
	}
}

func TestLimits(t *testing.T) {
	owner := declare(t, testserver.Start(t), "", nil)
	large := strconv.Quote(strings.Repeat("a", document.MaxSize-2))
	owner.expect(artifact.CodeLimit, "c0", "a", "["+large+"]")
	owner.expect(artifact.CodeInvalid, "c0", "a\x00", "1")
	owner.expect(artifact.CodeInvalid, "*", "a", "1")
	for i := range 18 {
		owner.expect("", "c0", strconv.Itoa(i), large)
	}
	if ids, pages := owner.ids("c0", 1000, nil); len(ids) != 18 || pages != 2 {
		t.Errorf("large documents came as %v in %d pages", ids, pages)
	}
	for i := 1; i < artifact.MaxCollections; i++ {
		owner.expect("", "c"+strconv.Itoa(i), "a", "null")
	}
	before := owner.collections()
	if owner.expect(artifact.CodeLimit, "more", "a", "1"); owner.collections() != before {
		t.Error("a refused write changed the collections")
	}
	owner.expect("", "c1", "a", "")
	owner.expect("", "more", "a", "1")
}

func TestBothEngines(t *testing.T) {
	for name, dsn := range map[string]string{"sqlite": "", "postgres": testpg.Start(t).Database(t)} {
		t.Run(name, func(t *testing.T) {
			s := testserver.Start(t, func(c *server.Config) { c.Database = dsn })
			followsModel(declare(t, s, "", nil))
			losesNoIncrement(declare(t, s, "", nil))
		})
	}
}

func followsModel(d db) {
	random := rand.New(rand.NewPCG(4, 7))
	live, last := map[string]api.Document{}, map[string]int64{}
	for range 200 {
		id, data := strconv.Itoa(random.IntN(9)), fmt.Sprintf(`{"z":9007199254740993,"n":%d,"s":"\u0000%s"}`, random.IntN(3), strings.Repeat("x", random.IntN(3)))
		if random.IntN(4) == 0 {
			data = ""
		}
		condition := []*int64{nil, new(int64(0)), new(live[id].Revision), new(last[id])}[random.IntN(4)]
		got, err := d.change("c", id, data, condition)
		var want artifact.Code
		switch {
		case condition != nil && *condition != live[id].Revision:
			want = artifact.CodeConflict
		case data == "" && live[id].Revision == 0:
			want = artifact.CodeNotFound
		case data == "":
			delete(live, id)
		case got.Revision <= last[id] || string(got.Data) != data:
			d.t.Fatalf("after revision %d, %s gives %+v, %v", last[id], data, got, err)
		default:
			live[id], last[id] = got, got.Revision
		}
		if (err != nil || want != "") && !artifact.Is(err, want) {
			d.t.Fatalf("got %v, want %q", err, want)
		}
	}
	var size int
	for _, doc := range live {
		size += len(doc.Data)
	}
	if got, want := d.collections(), fmt.Sprintf("[{c  %d %d}] <nil>", len(live), size); got != want {
		d.t.Errorf("got %s, want %s", got, want)
	}
	for n := range 3 {
		want := slices.DeleteFunc(slices.Sorted(maps.Keys(live)), func(id string) bool {
			return !strings.Contains(string(live[id].Data), fmt.Sprintf(`"n":%d`, n))
		})
		where := map[string]json.RawMessage{"n": fmt.Appendf(nil, "%d.0", n), "z": []byte("9007199254740993")}
		if got, _ := d.ids("c", 2, where); !slices.Equal(got, want) {
			d.t.Errorf("n = %d gives %v, want %v", n, got, want)
		}
	}
}

func losesNoIncrement(d db) {
	var writers sync.WaitGroup
	for range 6 {
		writers.Go(func() {
			for done := 0; done < 5; {
				current, _ := d.get("c", "n")
				n, _ := strconv.Atoi(string(current.Data))
				if _, err := d.change("c", "n", strconv.Itoa(n+1), &current.Revision); err == nil {
					done++
				} else if !artifact.Is(err, artifact.CodeConflict) {
					d.t.Error(err)
					return
				}
			}
		})
	}
	writers.Wait()
	if got, err := d.get("c", "n"); string(got.Data) != "30" {
		d.t.Errorf("30 increments give %s, %v", got.Data, err)
	}
}

func TestAnAgentsChangeIsNotShownAsItsPersons(t *testing.T) {
	s := testserver.Start(t)
	owner := declare(t, s, "", rules{"votes": artifact.RuleOwn})
	ann := owner.as(s, "ann", artifact.RoleCommenter)
	for i, agent := range []bool{false, true, false} {
		ann.client.Agent = agent
		ann.expect("", "votes", "ann", strconv.Itoa(i))
		if d, err := owner.get("votes", "ann"); err != nil || d.Agent != agent || d.Author.Name != "ann" {
			t.Errorf("after write %d: got %+v, %v; want ann's, with agent %v", i, d, err, agent)
		}
	}
}

func TestADocumentNamesItsLastWriter(t *testing.T) {
	t.Parallel()
	s := testserver.Start(t)
	owner := declare(t, s, "", rules{"votes": artifact.RuleOwn})
	ann, ed := owner.as(s, "ann", artifact.RoleCommenter), owner.as(s, "ed", artifact.RoleEditor)
	ann.expect("", "votes", "one", "1")
	ed.client.Agent = true
	ed.expect("", "votes", "one", "2")
	if d, err := ann.get("votes", "one"); err != nil || d.Author.Name != "ann" || d.Agent || d.UpdatedBy.String() != "ed's agent" {
		t.Errorf("got %+v, %v", d, err)
	}
}
