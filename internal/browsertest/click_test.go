package browsertest_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/offprint-dev/offprint/internal/browsertest"
)

func TestClickReachesOnlyItsElement(t *testing.T) {
	const page = `<!doctype html><button id="other" style="display: none">Other</button><div><button id="aimed">Aimed</button></div>
<script>
const clicked = [];
document.addEventListener("click", (event) => clicked.push(event.target.id));
const shift = () => { other.style.display = "block" };
%s
</script>`
	scripts := map[string]string{
		"/while-pressed": `addEventListener("pointerdown", shift, true)`,
		"/covered":       `const cover = document.body.appendChild(document.createElement("div")); cover.style = "position: fixed; inset: 0"; setTimeout(() => cover.remove(), 300)`,
		"/sliding":       `aimed.animate({marginTop: ["0", "300px"]}, 300)`,
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = fmt.Fprintf(w, page, scripts[r.URL.Path])
	}))
	defer server.Close()
	tab := browsertest.Open(t, server.URL)
	for path := range scripts {
		tab.Goto(server.URL + path)
		tab.Click("#aimed")
		if clicked := tab.Text("clicked.join()"); clicked != "aimed" {
			t.Errorf("%s: the clicks reached %q", path, clicked)
		}
	}
}
