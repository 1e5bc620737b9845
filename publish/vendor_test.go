package publish_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/internal/testserver"
)

func startCDN(t *testing.T) string {
	content := files{
		"/v2/lib.js": `import "./dep.js"`, "/v2/dep.js": `import "/v2/lib.js"`, "/f.woff2": "font", "/pic": "GIF89a",
		"/css/a.css": `@font-face{src:url(../f.woff2?v=1#x),url(never.eot)}`, "/portal.js": "<html>Sign in</html>",
		"/huge.js": strings.Repeat("x", 16*artifact.MiB+1),
	}
	cdn := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization")+r.Header.Get("Cookie")+r.Referer() != "" {
			t.Errorf("%s was asked for with %v", r.URL, r.Header)
		}
		switch body, ok := content[r.URL.Path]; {
		case ok:
			_, _ = io.WriteString(w, body)
		case r.URL.Path == "/lib":
			http.Redirect(w, r, "/v2/lib.js", http.StatusFound)
		case r.URL.Path == "/loop.js":
			http.Redirect(w, r, "/loop.js", http.StatusFound)
		default:
			http.NotFound(w, r)
		}
	}))
	t.Cleanup(cdn.Close)
	return cdn.URL
}

func TestVendor(t *testing.T) {
	cdn := startCDN(t)
	page := strings.ReplaceAll(`<script type=module src="CDN/lib"></script><link rel=stylesheet href="CDN/css/a.css" integrity="sha256-x">
<img src="CDN/pic"><a href="CDN/docs">docs</a>`, "CDN", strings.Replace(cdn, "//", "//user:secret@", 1))
	d := newDesk(t, testserver.Start(t), files{"s/p.html": page})
	o := opts{Path: "s/p.html", Vendor: true}
	equal(t, regexp.MustCompile(`vendor/127.0.0.1/|-\w{10}`).ReplaceAllString(paths(d.plan(o)), ""), "p.html a.css dep.js f.woff2 lib.js lib.js pic.gif")
	r := d.publish(o, api.Created)
	equal(t, join(r.Warnings, func(w artifact.Warning) string { return w.Code }), "vendor_missing")
	d.publish(o, api.Unchanged)

	d.pull(r.ID, "s")
	d.has("s", files{"p.html": page})
	d.publish(opts{Path: "s/p.html"}, api.Unchanged)

	d.pull(r.ID, "copy")
	equal(t, strings.Count(d.tree("copy")["p.html"], "http://"), 1)
	equal(t, len(d.publish(opts{Path: "copy/p.html"}, api.Unchanged).Warnings), 1) // never.eot
}

func TestVendorFailures(t *testing.T) {
	cdn := startCDN(t)
	for name, code := range map[string]artifact.Code{
		"gone.js": artifact.CodeFailed, "loop.js": artifact.CodeFailed, "portal.js": artifact.CodeFailed, "huge.js": artifact.CodeLimit,
	} {
		_, err := newDesk(t, nil, files{"p.html": "\n<script src=" + cdn + "/" + name + "></script>"}).tryPlan(opts{Path: "p.html", Vendor: true})
		refusal(t, err, code, "p.html:2", name)
	}
}
