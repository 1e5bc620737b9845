package mail

import (
	"context"
	"io"
	"net"
	"strings"
	"testing"
)

// Nothing is dialled here.
func TestNewSender(t *testing.T) {
	const from = "Offprint <pages@example.com>"
	for config, want := range map[Config]string{
		{"smtp://bot@mail.example", from, "pw"}:      "",
		{"smtps://bot@mail.example:465", from, "pw"}: "",
		{"smtp://relay.example?tls=off", from, ""}:   "",
		{"", from, ""}:                                  "--smtp needs",
		{"mail.example:25", from, ""}:                   "--smtp needs",
		{"smtp://mail.example:70000", from, ""}:         "port",
		{"smtp://mail.example", "", ""}:                 "--mail-from needs",
		{"smtp://bot@mail.example", from, ""}:           "from the environment",
		{"smtp://bot:pw@mail.example", from, "pw"}:      "from the environment",
		{"smtp://bot@mail.example?tls=off", from, "pw"}: "in the clear",
	} {
		if _, err := NewSender(config); (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%+v: got %v, want %q", config, err, want)
		}
	}
}

func TestIsAddress(t *testing.T) {
	for name, want := range map[string]bool{
		"ada@example.com": true, "Ada+x@Example.com": true,
		"ada": false, "Ada <ada@example.com>": false, "a@example.com, b@example.com": false, "a@example.com\r\nBcc: b@example.com": false,
	} {
		if IsAddress(name) != want {
			t.Errorf("%q: want %v", name, want)
		}
	}
}

func TestSendHangsUpOnASilentServerWhenCancelled(t *testing.T) {
	listener, err := (&net.ListenConfig{}).Listen(t.Context(), "tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		conn, err := listener.Accept()
		if cancel(); err == nil {
			_, _ = io.Copy(io.Discard, conn)
			conn.Close()
		}
	}()
	s, err := NewSender(Config{URL: "smtp://" + listener.Addr().String(), From: "pages@example.com"})
	if err != nil {
		t.Fatal(err)
	}
	if err := s.Send(ctx, Message{ID: "1", To: "ada@example.com"}); err == nil || strings.Contains(err.Error(), "timeout") {
		t.Errorf("got %v", err)
	}
}
