package store

import (
	"net"
	"strings"
	"testing"

	"github.com/offprint-dev/offprint/artifact"
)

func TestAFailedConnectionIsReadable(t *testing.T) {
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			_ = conn.Close()
		}
	}()
	_, err = OpenPostgres(t.Context(), "postgres://ada@"+listener.Addr().String()+"/pages?sslmode=prefer", artifact.StoragePatience)
	if err == nil {
		t.Fatal("it connected")
	}
	if message := artifact.AsError(err).Message; strings.Contains(message, "\t") || !strings.Contains(message, "\n"+listener.Addr().String()) {
		t.Errorf("got %q", message)
	}
}
