package viewer_test

import (
	"net/http"
	"net/http/httptest"
	"strconv"
	"testing"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/client"
	"github.com/offprint-dev/offprint/internal/assert"
	"github.com/offprint-dev/offprint/internal/browsertest"
	"github.com/offprint-dev/offprint/internal/server"
	"github.com/offprint-dev/offprint/internal/testserver"
)

func TestInboxAndWebhooks(t *testing.T) {
	t.Parallel()
	s := testserver.Start(t, func(c *server.Config) { c.AllowPrivateWebhooks = true })
	receiver := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	defer receiver.Close()
	p := s.Publish(t, "", "index.md", map[string]string{"index.md": "# Plan"}, titled("<b>Plan</b>"))
	ada, _ := s.User(t, "ada")
	s.Share(t, p.ID, "ada", artifact.RoleCommenter)
	tab := browsertest.Open(t, p.OpenURL)
	openWebhooks := func() {
		tab.Click(`[aria-label="More actions"]`)
		tab.Wait(`![...document.querySelectorAll("[role=menuitem]")].find((item) => item.textContent === "Webhooks…").click()`)
		tab.Wait(`document.querySelector("dialog.webhooks[open]")`)
	}
	add := func(url string) {
		tab.Eval(`document.querySelector(".webhooks input").value = ` + strconv.Quote(url))
		tab.Click(".webhooks form .primary")
	}

	openWebhooks()
	add("ftp://hooks.invalid")
	waitText(&tab.Document, ".webhooks [role=alert]", "not an http or https URL")
	add(receiver.URL)
	waitText(&tab.Document, ".webhooks-secret", "whsec_")
	waitText(&tab.Document, ".webhooks-list", receiver.URL)
	for range 2 {
		_, err := client.Call(t.Context(), ada, api.AddComment, api.AddCommentInput{Target: api.Target{Artifact: p.ID}, Text: "Why?"})
		assert.OK(t, err)
	}
	tab.Wait(`(document.querySelector(".webhooks summary").click(), document.querySelector(".webhooks ol .webhooks-delivered"))`)
	tab.Click(".webhooks-list button")
	tab.Click(".webhooks-list .danger")
	tab.Wait(`!document.querySelector(".webhooks-list > li")`)
	tab.Click(".webhooks .actions button")

	waitText(&tab.Document, ".inbox-count", "2")
	tab.Click(".inbox > button")
	waitText(&tab.Document, ".inbox .menu", "ada commented on “<b>Plan</b>”")
	tab.Click(".inbox a")
	tab.Wait(`location.search.startsWith("?thread=")`)
	waitText(&tab.Document, ".inbox-count", "1")
	tab.Click(".inbox > button")
	tab.Click(".inbox-all")
	tab.Wait(`document.querySelector(".inbox-count").hidden`)
}
