package main

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/offprint-dev/offprint/artifact"
)

// nginx is the floor: it stores and serves bytes, and neither signs in, hashes nor syncs.
type nginx struct{ url, root string }

// The paths are relative to nginx's prefix.
const nginxConfig = `%s
daemon off;
worker_processes auto;
pid nginx.pid;
events {}
http {
  access_log off;
  sendfile on;
  tcp_nopush on;
  keepalive_requests 100000000;
  client_max_body_size 0;
  client_body_temp_path tmp;
  proxy_temp_path tmp;
  fastcgi_temp_path tmp;
  scgi_temp_path tmp;
  uwsgi_temp_path tmp;
  server {
    listen %s;
    root www;
    dav_methods PUT;
  }
}
`

func (l *lab) startNginx(ctx context.Context) (*nginx, error) {
	prefix := filepath.Join(l.dir, "nginx")
	root := filepath.Join(prefix, "www")
	if err := os.MkdirAll(root, 0o700); err != nil {
		return nil, err
	}
	free, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	addr := free.Addr().String()
	free.Close()
	user := ""
	if os.Geteuid() == 0 {
		user = "user root;" // its workers would otherwise be nobody, who cannot enter the folder
	}
	config := filepath.Join(prefix, "nginx.conf")
	if err := os.WriteFile(config, fmt.Appendf(nil, nginxConfig, user, addr), 0o600); err != nil {
		return nil, err
	}
	if err := l.background(exec.CommandContext(ctx, find("nginx"), "-p", prefix, "-c", config, "-e", "stderr")); err != nil {
		return nil, err
	}
	for range 250 {
		// nginx writes this once it holds the port.
		if _, err := os.Stat(filepath.Join(prefix, "nginx.pid")); err == nil {
			return &nginx{url: "http://" + addr, root: root}, nil
		}
		time.Sleep(20 * time.Millisecond)
	}
	return nil, errors.New("nginx did not start; it must be 1.19.5 or later, with the DAV module")
}

// upload times `tar -cf - . | curl -T - URL` under a new name, with no shell around it.
func (n *nginx) upload(ctx context.Context, s *site) (time.Duration, error) {
	name := artifact.NewID() + ".tar"
	tar := exec.CommandContext(ctx, "tar", "-cf", "-", ".")
	curl := exec.CommandContext(ctx, "curl", "-q", "-fsS", "--noproxy", "*", "-T", "-", n.url+"/"+name)
	r, w, err := os.Pipe()
	if err != nil {
		return 0, err
	}
	tar.Dir, tar.Stdout, tar.Stderr, curl.Stdin, curl.Stderr = s.dir, w, os.Stderr, r, os.Stderr

	start := time.Now()
	err = errors.Join(tar.Start(), curl.Start(), w.Close(), r.Close(), tar.Wait(), curl.Wait())
	took := time.Since(start)
	if err != nil {
		return 0, fmt.Errorf("tar | curl: %w", err)
	}

	stored := filepath.Join(n.root, name)
	if info, err := os.Stat(stored); err != nil || info.Size() < int64(pageText+s.files*s.size) {
		return 0, errors.New("nginx did not store the whole archive")
	}
	return took, os.Remove(stored)
}
