package publish

import (
	"context"
	"io"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/client"
)

// Download reads files of a version, and verifies each.
func Download(ctx context.Context, c *client.Client, at api.VersionInput, files []artifact.File) (map[artifact.Digest][]byte, error) {
	all := map[artifact.Digest][]byte{}
	in := api.ReadFilesInput{VersionInput: at}
	var wanted []artifact.File
	for _, f := range files {
		if all[f.Digest] == nil {
			all[f.Digest] = make([]byte, f.Size)
			wanted, in.Paths = append(wanted, f), append(in.Paths, f.Path)
		}
	}
	if len(wanted) == 0 {
		return all, nil
	}
	answer, err := client.Call(ctx, c, api.ReadFiles, in)
	if err != nil {
		return nil, err
	}
	defer answer.Body.Close()
	for _, f := range wanted {
		if _, err := io.ReadFull(answer.Body, all[f.Digest]); err != nil {
			return nil, c.Unreachable(ctx, err)
		}
		if artifact.Sum(all[f.Digest]) != f.Digest {
			return nil, artifact.Errorf(artifact.CodeCorrupt, "%q of version %d arrived with the wrong digest", f.Path, at.Version).
				WithHint("Nothing was written. Pull again; if it fails the same way, the server's copy is damaged.")
		}
	}
	return all, nil
}
