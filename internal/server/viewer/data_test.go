package viewer_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/artifact/render"
	"github.com/offprint-dev/offprint/client"
	"github.com/offprint-dev/offprint/internal/assert"
	"github.com/offprint-dev/offprint/internal/browsertest"
	"github.com/offprint-dev/offprint/internal/testserver"
)

// publishDeclaring publishes files with the capabilities that their index.html declares.
func publishDeclaring(t *testing.T, s *testserver.Server, id string, files map[string]string) string {
	t.Helper()
	info, err := render.Inspect("index.html", artifact.TypeHTML, []byte(files["index.html"]))
	assert.OK(t, err)
	return s.Publish(t, id, "index.html", files, func(m *artifact.Manifest) { m.Capabilities = info.Capabilities }).ID
}

func TestPollUpdatesLive(t *testing.T) {
	files := map[string]string{}
	for _, name := range []string{"index.html", "poll.css", "poll.js"} {
		text, err := os.ReadFile(filepath.Join("../../../examples/poll", name))
		assert.OK(t, err)
		files[name] = string(text)
	}
	s := testserver.Start(t)
	id := publishDeclaring(t, s, "", files)
	voter, token := s.User(t, "voter")
	s.Share(t, id, "voter", artifact.RoleCommenter)
	first, second := browsertest.Open(t, s.SignInURL(t, s.Client, id)), browsertest.Open(t, s.SignInURL(t, voter, id))
	mine, theirs := first.Frame(), second.Frame()

	mine.Click("[value=coast]:enabled")
	waitText(theirs, "[value=coast] .voters", "owner")
	theirs.Click("[value=city]:enabled")
	waitText(mine, "[value=city] .share", "50%")
	refusal := `offprint.db.collection("votes").list({where: {choice: "coast"}})
		.then(({items}) => offprint.db.collection("votes").delete(items[0].id)).catch((e) => e.code)`
	if got := theirs.Text(refusal); got != "not_allowed" {
		t.Errorf("deleting another's vote gives %q", got)
	}

	first.Click("[aria-label='More actions']")
	first.Wait(`[...document.querySelectorAll("[role=menuitem]")].filter((item) => item.textContent === "Data").map((item) => item.click()).length`)
	waitText(&first.Document, ".data-collection ul", "city")
	export := first.Text(`document.querySelector(".data-actions a").getAttribute("href")`)
	if _, _, body := get(t, s, export, token); !strings.HasPrefix(body, "\ufeffid,revision,author,updated_at,updated_by,choice\n") || strings.Count(body, "\n") != 3 {
		t.Errorf("the export is %q", body)
	}
	if status, _, _ := get(t, s, export, ""); status != http.StatusUnauthorized {
		t.Errorf("signed out, the export gives %d", status)
	}

	mine.Click("[value=coast]")
	waitText(theirs, "[value=city] .share", "100%")
	waitText(&first.Document, ".data-collection summary", "1 document,")
	theirs.Click("#save")
	waitText(&second.Document, "dialog", "results.csv")
}

func TestPageGetsOnlyWhatItDeclares(t *testing.T) {
	s := testserver.Start(t)
	id := publishDeclaring(t, s, "", map[string]string{"index.html": "<h1>Nothing</h1>"})
	tab := browsertest.Open(t, s.SignInURL(t, s.Client, id))
	page := tab.Frame()
	waitText(page, "h1", "Nothing")
	page.Wait(`!("offprint" in window)`)
	refused := func(method, input string) {
		t.Helper()
		got := page.Text(fmt.Sprintf(`new Promise((done) => {
			MessageEvent.prototype.stopImmediatePropagation = () => {}; // or the runtime keeps the answer to itself
			addEventListener("message", ({data}) => data.id === -1 && done(data.code));
			parent.postMessage({offprint: 1, type: "call", id: -1, method: %q, input: %s}, "*");
		})`, method, input))
		if got != "not_allowed" {
			t.Errorf("%s %s gives %q", method, input, got)
		}
	}
	refused("user", "{}")
	refused("db.list", `{collection: "rows"}`)
	refused("db.set", `{collection: "rows", id: "a", json: "1"}`)

	publishDeclaring(t, s, id, map[string]string{"index.html": `<script type="application/offprint+json">{"db": ["rows"]}</script><h1>Rows</h1>`})
	waitText(page, "h1", "Rows")
	refused("db.set", `{collection: "constructor", id: "a", json: "1"}`)
	refused("downloads.save", `{name: "a.txt", data: "a"}`)

	// Every third document is written again so as to leave the filter, while the subscription starts.
	page.Eval(`void offprint.db.collection("rows").subscribe((all) => { window.seen = all.length + " " + all.at(-1)?.id }, {where: {in: true}})`)
	for i := range 200 {
		in := api.SetDocumentInput{Data: []byte(`{"in": true}`)}
		in.DocumentInput = api.DocumentInput{Target: api.Target{Artifact: id}, Collection: "rows", ID: strconv.Itoa(100 + i)}
		if i >= 150 {
			in.ID, in.Data = strconv.Itoa(100+(i-150)*3), []byte(`{"in": false}`)
		}
		_, err := client.Call(t.Context(), s.Client, api.SetDocument, in)
		assert.OK(t, err)
	}
	page.Wait(`seen === "100 249"`)
	count := `Promise.all([1, 2, 3, 4].map(() => offprint.db.collection("rows").update("n", (n = 0) => n + 1)))
		.then(() => offprint.db.collection("rows").get("n")).then(({data}) => String(data))`
	if got := page.Text(count); got != "4" {
		t.Errorf("four updates at once give %s", got)
	}

	publishDeclaring(t, s, id, map[string]string{"index.html": `<script type="application/offprint+json">["downloads"]</script><h1>Files</h1>`})
	waitText(page, "h1", "Files")
	page.Eval(`void offprint.downloads.save("../a\u202etxt.exe ", new Uint8Array(3)).then((saved) => { window.saved = saved })`)
	waitText(&tab.Document, "dialog", "“_a_txt.exe” (3 B)")
	tab.Click("dialog [autofocus]")
	page.Wait(`saved === false`)

	if _, _, types := get(t, s, "/offprint.d.ts", ""); !strings.Contains(types, "declare var offprint") {
		t.Errorf("the types are %.80q", types)
	}
}
