package capture

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"path"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/design"
	"github.com/offprint-dev/offprint/internal/browser"
)

const (
	// host is the same on every run, as a story may show its address, and is a secure context.
	host     = "preview.localhost"
	origin   = "http://" + host
	hostPage = "/_offprint/capture"
	// maxBlocked bounds the outside URLs that are kept for one story.
	maxBlocked = 50
)

// proxy is the whole network to one tab: it serves a project, and refuses all else.
type proxy struct {
	*browser.Proxy

	mu      sync.Mutex
	files   Source
	blocked []string
	failure error
}

func startProxy(ctx context.Context) (*proxy, error) {
	p := &proxy{}
	var err error
	p.Proxy, err = browser.StartProxy(ctx, p)
	return p, err
}

func (p *proxy) serve(files Source) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.files = files
}

// report returns what was refused since the last call, and any failure of the Source.
func (p *proxy) report() (blocked []string, failure error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	blocked, p.blocked = p.blocked, nil
	return blocked, p.failure
}

func (p *proxy) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	switch {
	case r.Method == http.MethodConnect:
		p.refuse(w, "https://"+strings.TrimSuffix(r.Host, ":443")+"/")
	case r.Host != host:
		p.refuse(w, r.URL.String())
	case r.URL.Path == hostPage:
		w.Header().Set("Content-Type", artifact.TypeHTML+"; charset=utf-8")
		_, _ = w.Write([]byte(`<!doctype html><link rel="icon" href="data:,"><body>`))
	case r.Header.Get("Service-Worker") != "":
		// It would answer for the stories that follow.
		w.WriteHeader(http.StatusForbidden)
	default:
		p.serveFile(w, r)
	}
}

func (p *proxy) refuse(w http.ResponseWriter, url string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.blocked) < maxBlocked {
		p.blocked = append(p.blocked, url)
	}
	w.WriteHeader(http.StatusForbidden)
}

func (p *proxy) serveFile(w http.ResponseWriter, r *http.Request) {
	name := strings.TrimPrefix(path.Clean(r.URL.Path), "/")
	body, err := p.read(r.Context(), name)
	if err != nil {
		w.WriteHeader(http.StatusNotFound)
		return
	}
	mediaType := artifact.TypeByName(name)
	if mediaType == "image/svg+xml" {
		w.Header().Set("Vary", "Accept")
		if strings.HasPrefix(r.Header.Get("Accept"), "image/") {
			body = stillSVG(body)
		}
	}
	if artifact.IsText(mediaType) {
		mediaType += "; charset=utf-8"
	}
	w.Header().Set("Content-Type", mediaType)
	w.Header().Set("Cache-Control", "max-age=31536000, immutable")
	http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(body))
}

// read finds a file of the project, or else a static one.
func (p *proxy) read(ctx context.Context, name string) ([]byte, error) {
	p.mu.Lock()
	files := p.files
	p.mu.Unlock()
	if files == nil || !fs.ValidPath(name) {
		return nil, fs.ErrNotExist
	}
	body, err := files(ctx, name)
	if errors.Is(err, fs.ErrNotExist) {
		body, err = files(ctx, design.StaticPath(name))
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) && ctx.Err() == nil {
		p.mu.Lock()
		p.failure = fmt.Errorf("read %s: %w", name, err)
		p.mu.Unlock()
	}
	return body, err
}

// mergeBlocked adds what the proxy refused to what the page saw fail. Of an
// encrypted request the proxy knows only the host, so the page's word is better.
func mergeBlocked(seen, refused []string) []string {
	all := slices.Clone(seen)
	for _, url := range refused {
		if !slices.ContainsFunc(seen, func(full string) bool { return strings.HasPrefix(full, url) }) {
			all = append(all, url)
		}
	}
	slices.Sort(all)
	all = slices.Compact(all)
	return all[:min(len(all), maxBlocked)]
}

// stillSVG ends the CSS animations of an image, which a page's scripts cannot reach.
func stillSVG(svg []byte) []byte {
	end := bytes.LastIndex(svg, []byte("</svg>"))
	if end < 0 || !bytes.Contains(svg, []byte("@keyframes")) {
		return svg
	}
	return slices.Concat(svg[:end], []byte("<style>*{animation-duration:0s!important;animation-delay:0s!important}</style>"), svg[end:])
}
