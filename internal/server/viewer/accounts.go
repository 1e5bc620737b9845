package viewer

import (
	"net/http"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/internal/service"
)

func (h *handler) routeAccounts() {
	h.handle("/settings", h.accountScreen("Settings", "settings", api.ListTokens.Spec))
	h.handle(api.DevicePath, h.accountScreen("Approve a login", "device", api.GetLogin.Spec))
	if h.core.Provider != nil {
		h.mux.HandleFunc("GET "+providerPath, h.toProvider)
		h.mux.HandleFunc("GET "+callbackPath, h.fromProvider)
	}
}

// accountScreen is open to those who may call the operation that it starts with.
func (h *handler) accountScreen(title, name string, first api.Spec) serveFunc {
	return func(w http.ResponseWriter, r *http.Request, actor artifact.Actor) error {
		if err := service.Admit(first, actor); err != nil {
			return err
		}
		h.render(w, r, screen{Title: title, Bundle: name})
		return nil
	}
}
