package content_test

import (
	"compress/gzip"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"github.com/offprint-dev/offprint/internal/testserver"
)

func TestPathsGiveExactBytes(t *testing.T) {
	inBothModes(t, func(t *testing.T, s *testserver.Server) {
		site := files{
			"index.md": "# Home", "sub/page.html": `<img src="/a.png">`, "50%-0.txt": "half", "hello%20copy.txt": "copy",
			"a b#c?d+e.txt": "marks", "cafe\u0301.png": "image", "a.mjs": `import "/b.js"`, "a.wasm": "\x00asm", "empty.txt": "",
			"a.css": `a{background:url(/a.png)}`, "a.svg": "<svg/>", "a.woff2": "wOF2", "a.xml": "<a/>",
			"latin.css": "@charset \"iso-8859-1\"; /* caf\xe9 */", "wide.txt": "\xff\xfeh\x00i\x00",
		}
		root := s.Publish(t, "", "index.md", site).ContentURL
		for name, want := range site {
			got := get(t, root+(&url.URL{Path: name}).EscapedPath(), bearer(s.Token)...).expect(t, http.StatusOK,
				"X-Content-Type-Options: nosniff", "Referrer-Policy: no-referrer", "Cross-Origin-Resource-Policy: same-origin",
				"X-Dns-Prefetch-Control: off", "connect-src", "sandbox")
			if got.body != want {
				t.Errorf("%s is %q", name, got.body)
			}
		}
		for name, want := range map[string]string{
			"a.mjs": "text/javascript; charset=utf-8", "a.wasm": "application/wasm", "a.css": "text/css; charset=utf-8",
			"a.svg": "image/svg+xml; charset=utf-8", "a.woff2": "font/woff2", "caf%C3%A9.png": "image/png",
			"latin.css": "text/css", "wide.txt": "text/plain",
		} {
			get(t, root+name, bearer(s.Token)...).expect(t, http.StatusOK, "Content-Type: "+want+"\r\n")
		}
		get(t, root, bearer(s.Token)...).expect(t, http.StatusOK, `<h1 id="home"`, "runtime.js", "Content-Type: text/html; charset=utf-8")
		call(t, http.MethodHead, root+"50%25-0.txt", bearer(s.Token)...).expect(t, http.StatusOK, "Content-Length: 4")
		call(t, http.MethodPost, root, bearer(s.Token)...).expect(t, http.StatusMethodNotAllowed)
		get(t, root+"a.mjs", bearer(s.Token, "Service-Worker", "script")...).expect(t, http.StatusForbidden)
		for _, name := range []string{"none.txt", "sub", "_offprint/none.js", "_offprint/..%2fviewer/main.js", "_offprint/lib/none/a.js", "_offprint/lib/mermaid/..%2fa"} {
			get(t, root+name, bearer(s.Token)...).expect(t, http.StatusNotFound)
		}
	})
}

func TestNavigationsRender(t *testing.T) {
	inBothModes(t, func(t *testing.T, s *testserver.Server) {
		root := s.Publish(t, "", "", files{
			"notes.md": "*notes*", "a/index.html": "<p>in a", "b c/Readme.md": "*in b*", "about.html": "<p>about", "rows.csv": "1,2",
		}).ContentURL
		navigate := func(path string) answer { return get(t, root+path, inFrame(bearer(s.Token)...)...) }
		for path, want := range map[string]string{
			"": "notes.md", "notes.md": "<em>notes</em>", "a/": "in a", "b%20c/": "<em>in b</em>", "about": "<p>about",
		} {
			navigate(path).expect(t, http.StatusOK, want, "runtime.js", "Sec-Fetch-Dest")
		}
		navigate("b%20c?q=1").expect(t, http.StatusFound, "/b%20c/?q=1\r\n")
		navigate("rows.csv").expect(t, http.StatusOK, "Content-Type: text/plain")
		navigate("%3Cb%3E.md").expect(t, http.StatusNotFound, "&lt;b&gt;.md", "runtime.js", "Cache-Control: no-store")
		navigate("route").expect(t, http.StatusNotFound)

		root = s.Publish(t, "", "index.html", files{"index.html": "<p>app"}).ContentURL
		navigate("users/7").expect(t, http.StatusOK, "<p>app")
		navigate("users/7.png").expect(t, http.StatusNotFound)
	})
}

func TestCachingRangesAndCompression(t *testing.T) {
	inBothModes(t, func(t *testing.T, s *testserver.Server) {
		text := strings.Repeat("0123456789", 500)
		p := s.Publish(t, "", "index.md", files{"index.md": "first", "a.txt": text})
		latest, fixed := p.ContentURL, s.Core.Site.ContentURL(p.ID, 1)
		fetch := func(url string, headers ...string) answer { return get(t, url, bearer(s.Token, headers...)...) }

		for _, path := range []string{"", "a.txt"} {
			plain := fetch(latest+path).expect(t, http.StatusOK, "private, no-cache", "Vary: Accept-Encoding", "Accept-Ranges: bytes")
			packed := fetch(latest+path, "Accept-Encoding", "gzip").expect(t, http.StatusOK, "Content-Encoding: gzip")
			zr, err := gzip.NewReader(strings.NewReader(packed.body))
			if err != nil {
				t.Fatal(err)
			}
			if unpacked, _ := io.ReadAll(zr); string(unpacked) != plain.body || packed.header.Get("ETag") == plain.header.Get("ETag") {
				t.Errorf("%q compressed is another text, or has the same ETag", path)
			}
			fetch(latest+path, "If-None-Match", plain.header.Get("ETag")).expect(t, http.StatusNotModified, "connect-src")
			fetch(latest+path, "If-None-Match", packed.header.Get("ETag"), "Accept-Encoding", "gzip").expect(t, http.StatusNotModified)
			fetch(fixed+path).expect(t, http.StatusOK, "private, max-age=31536000, immutable")
			fetch(fixed+path, "Sec-Fetch-Dest", "iframe").expect(t, http.StatusOK, "private, no-cache")
		}
		part := fetch(latest+"a.txt", "Range", "bytes=12-14", "Accept-Encoding", "gzip")
		if part.expect(t, http.StatusPartialContent, fmt.Sprintf("bytes 12-14/%d", len(text))).body != "234" {
			t.Errorf("the range is %q", part.body)
		}
		fetch(latest+"a.txt", "Range", "bytes=9999-").expect(t, http.StatusRequestedRangeNotSatisfiable)

		before := fetch(latest).header.Get("ETag")
		s.Publish(t, p.ID, "index.md", files{"index.md": "second"})
		fetch(latest, "If-None-Match", before).expect(t, http.StatusOK, "second")
		fetch(fixed).expect(t, http.StatusOK, "first")
		fetch(latest+"a.txt").expect(t, http.StatusNotFound)
		fetch(s.Core.Site.ContentURL(p.ID, 3)).expect(t, http.StatusNotFound, "no-store")
	})
}

func TestAPagesOwnFilesAreCachedByVersion(t *testing.T) {
	inBothModes(t, func(t *testing.T, s *testserver.Server) {
		root := s.Publish(t, "", "index.md", files{"index.md": "```go\nx\n```\n"}).ContentURL
		page := get(t, root, bearer(s.Token)...).body
		for _, name := range []string{"runtime.js", "markdown.css", "libs.js"} {
			address := regexp.MustCompile(`_offprint/` + name + `[^"]*`).FindString(page)
			get(t, root+address).expect(t, http.StatusOK, "Cache-Control: max-age=31536000, immutable")
			// As a page that was rendered before an upgrade asks.
			get(t, root+"_offprint/"+name+"?v=old").expect(t, http.StatusOK, "Cache-Control: no-cache")
		}
	})
}
