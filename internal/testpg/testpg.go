//go:build unix

// Package testpg runs a throw-away Postgres cluster for tests, on loopback.
package testpg

import (
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strconv"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/internal/assert"
)

// Cluster is a running Postgres.
type Cluster struct{ port int }

// Start runs a cluster until the test ends. Without Postgres it skips the test, or under CI fails it.
// It does not sync, unless the options, which go to postgres, have "--fsync=on".
func Start(t testing.TB, options ...string) *Cluster {
	t.Helper()
	bin := findPrograms()
	if bin == "" {
		if os.Getenv("CI") != "" {
			t.Fatal("Postgres is not installed")
		}
		t.Skip("Postgres is not installed")
	}
	dir, err := os.MkdirTemp("", "offprint-postgres") //nolint:usetesting // t.TempDir's parent is closed to other users
	assert.OK(t, err)
	t.Cleanup(func() { assert.OK(t, os.RemoveAll(dir)) })
	credential := unprivileged(t, dir)
	command := func(name string, args ...string) *exec.Cmd {
		cmd := exec.CommandContext(context.Background(), filepath.Join(bin, name), append([]string{"-D", dir}, args...)...)
		cmd.Dir, cmd.SysProcAttr = dir, &syscall.SysProcAttr{Credential: credential}
		return cmd
	}
	if out, err := command("initdb", "--no-sync", "--auth=trust", "--username=test", "--encoding=UTF8", "--locale=C").CombinedOutput(); err != nil {
		t.Fatalf("initdb: %v\n%s", err, out)
	}
	c := &Cluster{freePort(t)}
	postgres := command("postgres", append([]string{"-h", "127.0.0.1", "-p", strconv.Itoa(c.port), "-k", "", "-c", "fsync=off", "-c", "max_connections=300"}, options...)...)
	assert.OK(t, postgres.Start())
	t.Cleanup(func() {
		assert.OK(t, postgres.Process.Signal(syscall.SIGQUIT))
		_ = postgres.Wait() // it was told to quit
	})
	for deadline := time.Now().Add(time.Minute); c.exec(t.Context(), "SELECT 1") != nil; time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("Postgres did not start")
		}
	}
	return c
}

// Database makes an empty database and returns its URL.
func (c *Cluster) Database(t testing.TB) string {
	t.Helper()
	name := "test_" + artifact.NewID()
	assert.OK(t, c.exec(t.Context(), "CREATE DATABASE "+name))
	return c.url(name)
}

func (c *Cluster) url(database string) string {
	return fmt.Sprintf("postgres://test@127.0.0.1:%d/%s?sslmode=disable", c.port, database)
}

func (c *Cluster) exec(ctx context.Context, statement string) error {
	conn, err := pgx.Connect(ctx, c.url("postgres"))
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	_, err = conn.Exec(ctx, statement)
	return err
}

// findPrograms returns the folder of initdb, which Debian keeps off the path.
func findPrograms() string {
	if found, _ := filepath.Glob("/usr/lib/postgresql/*/bin/initdb"); len(found) > 0 {
		return filepath.Dir(found[len(found)-1])
	}
	if path, err := exec.LookPath("initdb"); err == nil {
		return filepath.Dir(path)
	}
	return ""
}

// unprivileged gives dir to nobody if the test runs as root, as which Postgres will not.
func unprivileged(t testing.TB, dir string) *syscall.Credential {
	t.Helper()
	if os.Geteuid() != 0 {
		return nil
	}
	nobody, err := user.Lookup("nobody")
	assert.OK(t, err)
	uid, err := strconv.ParseUint(nobody.Uid, 10, 32)
	assert.OK(t, err)
	gid, err := strconv.ParseUint(nobody.Gid, 10, 32)
	assert.OK(t, err)
	assert.OK(t, os.Chown(dir, int(uid), int(gid)))
	return &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}
}

func freePort(t testing.TB) int {
	t.Helper()
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	assert.OK(t, err)
	defer listener.Close()
	addr, _ := listener.Addr().(*net.TCPAddr)
	return addr.Port
}
