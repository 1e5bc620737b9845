package daemon

import (
	"context"
	"net"
	"os"
	"strconv"
	"strings"

	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/internal/home"
)

// portFile outlives the server, so that links and open tabs work again after a restart.
const portFile = "port"

func listen(ctx context.Context, h home.Home, addr string) (net.Listener, error) {
	var config net.ListenConfig
	saved, _ := os.ReadFile(h.Path(portFile)) // without it, any port will do
	remembered := strings.TrimSpace(string(saved))

	chosen := addr != ""
	if !chosen {
		if remembered != "" {
			if l, err := config.Listen(ctx, "tcp", "127.0.0.1:"+remembered); err == nil {
				return l, nil
			}
		}
		addr = "127.0.0.1:0"
	}
	l, err := config.Listen(ctx, "tcp", addr)
	if err != nil {
		return nil, artifact.Errorf(artifact.CodeFailed, "cannot listen on %s: %w", addr, err).
			WithHint("Choose another address with --listen; port 0 picks a free one.")
	}
	// One run on an address of the operator's choice does not move the home's links for good.
	if tcp, ok := l.Addr().(*net.TCPAddr); ok && (!chosen || remembered == "") {
		if err := h.Write(portFile, []byte(strconv.Itoa(tcp.Port)+"\n")); err != nil {
			_ = l.Close()
			return nil, err
		}
	}
	return l, nil
}
