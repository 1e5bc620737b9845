//go:build unix

package pipeline_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/design"
	"github.com/offprint-dev/offprint/design/pipeline"
	"github.com/offprint-dev/offprint/internal/designtest"
	"github.com/offprint-dev/offprint/internal/testserver"
)

func TestAFolderWithNoDesignSystemIsLeftAsItWas(t *testing.T) {
	t.Parallel()
	remote := &pipeline.Remote{Client: testserver.Start(t).Client, Memory: filepath.Join(t.TempDir(), "memory.json")}
	for name, c := range map[string]struct {
		file, text string
		verdict    bool
	}{
		"notes":               {"notes.md", "# Notes", false},
		"another package":     {"package.json", `{"name": "tool"}`, false},
		"set up before":       {".design-sync/config.json", "{}", true},
		"React not installed": {"package.json", `{"dependencies": {"react": "19"}}`, true},
	} {
		for _, do := range []func(context.Context, pipeline.Options) (*design.Verdict, error){
			pipeline.Check, pipeline.Sync,
			func(ctx context.Context, o pipeline.Options) (*design.Verdict, error) {
				return nil, pipeline.RecordFailure(ctx, o.Dir, pipeline.StageDiff, errors.New("no server"))
			},
		} {
			dir := t.TempDir()
			designtest.Write(t, dir, map[string]string{c.file: c.text})
			if v, err := do(t.Context(), pipeline.Options{Dir: dir, Remote: remote}); (v != nil) != artifact.Is(err, artifact.CodeNotFound) {
				t.Errorf("%s: %v", name, err)
			}
			_, err := os.Stat(filepath.Join(dir, pipeline.VerdictPath))
			if left, _ := os.ReadDir(dir); (err == nil) != c.verdict || !c.verdict && len(left) != 1 {
				t.Errorf("%s: the folder holds %v", name, left)
			}
		}
	}
}
