package inbox_test

import (
	"bytes"
	"encoding/base64"
	"net"
	"net/mail"
	"net/textproto"
	"strings"
	"sync/atomic"
	"testing"
)

// mailServer speaks just enough SMTP, on loopback. It takes only the user "bot" with the
// password "secret", refuses gone@example.com, and puts off the first message that it reads.
type mailServer struct {
	address  string
	messages chan *mail.Message
	read     atomic.Int32
}

func startMailServer(t *testing.T) *mailServer {
	listener, err := (&net.ListenConfig{}).Listen(t.Context(), "tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { listener.Close() })
	s := &mailServer{address: listener.Addr().String(), messages: make(chan *mail.Message, 100)}
	go func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			go s.talk(textproto.NewConn(conn))
		}
	}()
	return s
}

func (s *mailServer) talk(c *textproto.Conn) {
	defer c.Close()
	signedIn := false
	for answer := "220 ready"; c.PrintfLine("%s", answer) == nil; {
		line, err := c.ReadLine()
		if err != nil {
			return
		}
		switch verb, _, _ := strings.Cut(line, " "); {
		case verb == "EHLO":
			answer = "250-hello\r\n250 AUTH PLAIN"
		case line == "AUTH PLAIN "+base64.StdEncoding.EncodeToString([]byte("\x00bot\x00secret")):
			answer, signedIn = "235 welcome", true
		case verb == "QUIT":
			answer = "221 bye"
		case !signedIn || strings.Contains(line, "<gone@example.com>"):
			answer = "550 no"
		case verb == "DATA":
			answer = s.take(c)
		default:
			answer = "250 ok"
		}
	}
}

func (s *mailServer) take(c *textproto.Conn) (answer string) {
	_ = c.PrintfLine("354 go on") // the read fails too
	data, err := c.ReadDotBytes()
	if err != nil {
		return "451 cut short"
	}
	message, err := mail.ReadMessage(bytes.NewReader(data))
	if err != nil {
		return "554 not a message"
	}
	if s.messages <- message; s.read.Add(1) == 1 {
		return "451 later"
	}
	return "250 taken"
}
