package viewer

import (
	"net/http"
	"net/url"
	"strings"
	"unicode"

	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/internal/service"
	"github.com/offprint-dev/offprint/internal/site"
)

// cookieName differs between servers, because two on one host name share their cookies whatever their ports.
func cookieName(core *service.Core) string {
	name := "offprint-" + artifact.DeriveID("cookie name", string(core.Secret()))[:8]
	if core.Site.Secure() {
		return "__Host-" + name
	}
	return name
}

// Secret returns the value of the request's sign-in cookie, or "". A caller
// that changes anything, or upgrades to a websocket, must check Origin itself.
func Secret(core *service.Core, r *http.Request) string {
	cookie, err := r.Cookie(cookieName(core))
	if err != nil {
		return ""
	}
	return cookie.Value
}

func (h *handler) identify(r *http.Request) (artifact.Actor, error) {
	secret, ok := service.Bearer(r.Header.Get("Authorization"))
	if !ok {
		secret = Secret(h.core, r)
	}
	return h.core.Authenticate(r.Context(), secret)
}

func (h *handler) signIn(w http.ResponseWriter, r *http.Request) {
	if !h.atHome(r) {
		http.Redirect(w, r, h.core.Site.URL(r.URL.RequestURI()), http.StatusFound)
		return
	}
	if r.Method == http.MethodHead {
		return // a link checker must not spend the code
	}
	code, next := r.URL.Query().Get("code"), localPath(r.URL.Query().Get("next"))
	secret, expires, err := h.core.SignIn(r.Context(), code)
	switch {
	case err == nil:
		http.SetCookie(w, &http.Cookie{ //nolint:gosec // Secure wherever there is TLS
			Name: cookieName(h.core), Value: secret, Path: mount(r) + "/", Expires: expires,
			HttpOnly: true, Secure: h.core.Site.Secure(), SameSite: http.SameSiteLaxMode,
		})
	case artifact.AsError(err).Code.Status() >= http.StatusInternalServerError:
		h.fail(w, r, artifact.Actor{}, err)
		return
	default:
		if _, err := h.identify(r); err != nil {
			page := signedOut(next)
			if code != "" {
				page.Message.Heading = "This sign-in link has been used or has expired"
			}
			h.render(w, r, page)
			return
		}
	}
	// Not http.Redirect, which cleans the path and so could turn it into another.
	w.Header().Set("Location", mount(r)+next)
	w.WriteHeader(http.StatusSeeOther)
}

// localPath returns next if every browser takes it for a path on this origin, else the list's.
func localPath(next string) string {
	unsafe := func(r rune) bool { return r == '\\' || unicode.IsControl(r) }
	if !strings.HasPrefix(next, "/") || strings.HasPrefix(next, "//") || strings.ContainsFunc(next, unsafe) {
		return "/"
	}
	u, err := url.Parse(next)
	if err != nil {
		return "/"
	}
	return u.String()
}

// signedOut is the page for a visitor to path with no sign-in. It is made from
// the path alone, so it is the same whether or not an artifact is there.
func signedOut(path string) screen {
	m := &message{
		Heading: "Sign in to continue",
		Text:    "Everything here is private. To sign this browser in, run this where you publish from:",
		Command: "publisher open",
		After:   "If someone else published it, ask them for an invitation link.",
	}
	if rest, ok := strings.CutPrefix(path, site.ArtifactPath); ok {
		if id := rest[:min(len(rest), artifact.IDLength)]; artifact.IsID(id) {
			m.Command += " " + id
		}
	}
	return screen{Title: "Sign in", Message: m, status: http.StatusUnauthorized}
}
