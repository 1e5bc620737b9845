// Package testserver runs a real server inside a test, on loopback.
package testserver

import (
	"cmp"
	"context"
	"io"
	"log/slog"
	"net"
	"strings"
	"testing"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/client"
	"github.com/offprint-dev/offprint/internal/assert"
	"github.com/offprint-dev/offprint/internal/pluginhost"
	"github.com/offprint-dev/offprint/internal/server"
	"github.com/offprint-dev/offprint/internal/service"
)

// Server is a running server, and its owner's way in.
type Server struct {
	URL     string
	Token   string
	Client  *client.Client
	Core    *service.Core
	Plugins *pluginhost.Host
}

// Start serves until the test ends.
func Start(t testing.TB, edit ...func(*server.Config)) *Server {
	t.Helper()
	listener, err := (&net.ListenConfig{}).Listen(t.Context(), "tcp", "127.0.0.1:0")
	assert.OK(t, err)
	config := server.Config{
		DataDir: t.TempDir(), Listener: listener, OwnerName: "owner", OwnerToken: service.NewSecret(),
		Log: slog.New(slog.NewTextHandler(t.Output(), &slog.HandlerOptions{Level: slog.LevelWarn})),
	}
	for _, fn := range edit {
		fn(&config)
	}
	assert.OK(t, seed(config))
	running, err := server.New(t.Context(), config)
	assert.OK(t, err)
	ctx, stop := context.WithCancel(context.Background())
	done := make(chan error, 1)
	go func() { done <- running.Serve(ctx) }()
	t.Cleanup(func() {
		stop()
		assert.OK(t, <-done)
	})
	s := &Server{URL: running.DirectURL(), Token: config.OwnerToken, Core: running.Core, Plugins: running.Plugins}
	s.Client, err = client.New(s.URL, s.Token)
	assert.OK(t, err)
	return s
}

// Input returns a publish of the files, with all their bytes and no target.
func Input(entry string, files map[string]string) api.PublishInput {
	in := api.PublishInput{Manifest: &artifact.Manifest{Entry: entry, Title: cmp.Or(entry, "Files")}}
	var bodies []io.Reader
	seen := map[artifact.Digest]bool{}
	for path, text := range files {
		f := artifact.File{
			Path: path, Size: int64(len(text)), Type: cmp.Or(artifact.TypeByName(path), artifact.TypeBinary), Digest: artifact.Sum([]byte(text)),
		}
		if in.Manifest.Files = append(in.Manifest.Files, f); !seen[f.Digest] {
			seen[f.Digest] = true
			in.Blobs, in.Length, bodies = append(in.Blobs, f.Digest), in.Length+f.Size, append(bodies, strings.NewReader(text))
		}
	}
	in.Manifest.Sort()
	in.Body = io.MultiReader(bodies...)
	return in
}

// Publish forces a version of the files onto the artifact id, or with no id creates one.
func (s *Server) Publish(t testing.TB, id, entry string, files map[string]string, edit ...func(*artifact.Manifest)) api.Published {
	t.Helper()
	in := Input(entry, files)
	if in.Artifact, in.Force, in.SignIn = id, true, true; id == "" {
		in.Key = artifact.NewID()
	}
	for _, fn := range edit {
		fn(in.Manifest)
	}
	return Call(t, s.Client, api.Publish, in)
}

// User adds a user, and returns a client and a token of theirs.
func (s *Server) User(t testing.TB, name string) (*client.Client, string) {
	t.Helper()
	Call(t, s.Client, api.AddUser, api.AddUserInput{Name: name})
	token := Call(t, s.Client, api.CreateToken, api.CreateTokenInput{User: name})
	c, err := client.New(s.URL, token.Token)
	assert.OK(t, err)
	return c, token.Token
}

// Share gives a user a role on one of the owner's artifacts.
func (s *Server) Share(t testing.TB, id, user string, role artifact.Role) {
	t.Helper()
	Call(t, s.Client, api.Share,
		api.ShareInput{Target: api.Target{Artifact: id}, Circles: api.Circles{People: []string{user}}, Role: role})
}

// Link returns a secret link that gives a role on one of the owner's artifacts.
func (s *Server) Link(t testing.TB, id string, role artifact.Role) string {
	t.Helper()
	out := Call(t, s.Client, api.Share, api.ShareInput{Target: api.Target{Artifact: id}, Link: true, Role: role})
	return out.Link
}

// SignInURL signs a browser in as the client's user, once, and leads to the artifact or, with no id, to the list.
func (s *Server) SignInURL(t testing.TB, c *client.Client, id string) string {
	t.Helper()
	link := Call(t, c, api.CreateSignInLink, api.SignInLinkInput{Artifact: id})
	return link.URL
}
