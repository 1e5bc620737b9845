package cli_test

import (
	"testing"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/internal/assert"
	"github.com/offprint-dev/offprint/internal/cli"
	"github.com/offprint-dev/offprint/internal/testserver"
)

func TestANameIsFoundOnAnyServer(t *testing.T) {
	s := testserver.Start(t)
	ids := map[string]string{}
	for _, name := range []string{"docs/site", "quarterlyreports"} { // the second has the form of an id
		in := testserver.Input("a.md", map[string]string{"a.md": name})
		in.Name = name
		ids[name] = testserver.Call(t, s.Client, api.Publish, in).ID
	}
	for _, on := range []*testserver.Server{s, s.Older(t)} {
		env := map[string]string{"OFFPRINT_HOME": t.TempDir(), cli.ServerVariable: on.URL, cli.TokenVariable: on.Token}
		app := &cli.App{Getenv: func(name string) string { return env[name] }}
		for name, id := range ids {
			if got := assert.Must(app.Resolve(t.Context(), name)).Artifact; got != id {
				t.Errorf("%s resolves to %s, not %s", name, got, id)
			}
			ref := assert.Must(app.Aim(t.Context(), name))
			if got := testserver.Call(t, ref.Client, api.GetArtifact, api.VersionInput{Target: ref.Target}).ID; got != id {
				t.Errorf("%s reaches %s, not %s", name, got, id)
			}
			testserver.Refused(t, artifact.CodeNotFound, ref.Client, api.GetArtifact, api.VersionInput{Target: ref.Target, Version: 2})
		}
		for _, unknown := range []string{"nothing", artifact.NewID()} {
			ref := assert.Must(app.Aim(t.Context(), unknown))
			testserver.Refused(t, artifact.CodeNotFound, ref.Client, api.GetArtifact, api.VersionInput{Target: ref.Target})
		}
	}
}
