package server

import (
	"net"
	"net/http"
	"sync"
)

// unusedConns holds connections that have not sent a request yet. Browsers
// open those ahead of need, and http.Server.Shutdown waits five seconds for them.
type unusedConns struct{ conns sync.Map }

func (u *unusedConns) track(conn net.Conn, state http.ConnState) {
	if state == http.StateNew {
		u.conns.Store(conn, conn)
	} else {
		u.conns.Delete(conn)
	}
}

func (u *unusedConns) close() {
	for _, held := range u.conns.Range {
		conn, _ := held.(net.Conn)
		_ = conn.Close() // nothing was under way on it
	}
}
