package daemon

import (
	"context"
	"errors"
	"net"
	"sync"
)

// listenLoopback binds a port on 127.0.0.1 and on [::1]. Browsers try both for
// a name under .localhost, so a program on the other would be sent the sign-in.
func listenLoopback(ctx context.Context, port string) (net.Listener, error) {
	var config net.ListenConfig
	v4, err := config.Listen(ctx, "tcp", net.JoinHostPort("127.0.0.1", port))
	if err != nil {
		return nil, err
	}
	_, port, _ = net.SplitHostPort(v4.Addr().String())
	v6, err := config.Listen(ctx, "tcp", net.JoinHostPort("::1", port))
	if err != nil {
		probe, noIPv6 := config.Listen(ctx, "tcp", "[::1]:0")
		if noIPv6 != nil {
			return v4, nil
		}
		return nil, errors.Join(err, probe.Close(), v4.Close())
	}
	p := &pair{Listener: v4, second: v6, accepted: make(chan accepted), closed: make(chan struct{})}
	go p.feed(v4)
	go p.feed(v6)
	return p, nil
}

// pair is two listeners as one, with the address of the first.
type pair struct {
	net.Listener
	second   net.Listener
	accepted chan accepted
	closed   chan struct{}
	once     sync.Once
}

type accepted struct {
	conn net.Conn
	err  error
}

func (p *pair) feed(l net.Listener) {
	for {
		conn, err := l.Accept()
		select {
		case p.accepted <- accepted{conn, err}:
		case <-p.closed:
			if err == nil {
				_ = conn.Close()
			}
			return
		}
	}
}

func (p *pair) Accept() (net.Conn, error) {
	select {
	case a := <-p.accepted:
		return a.conn, a.err
	case <-p.closed:
		return nil, net.ErrClosed
	}
}

func (p *pair) Close() error {
	p.once.Do(func() { close(p.closed) })
	return errors.Join(p.Listener.Close(), p.second.Close())
}
