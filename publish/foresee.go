package publish

import (
	"context"
	"io"
	"sync"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/client"
)

// maxForeseen bounds the bytes that are read on a guess.
const maxForeseen = 256 << 10

// foresight is what a pull asks for along with the manifest, guessing from the folder's last version,
// so that a small update takes one round trip. A wrong guess or a failure only leaves it to be asked for again.
type foresight struct {
	base  api.Snapshot
	paths []string
	// joined is the files at paths, in whatever version was the latest.
	joined []byte
}

// foresee starts the requests, whose answers are in once asked has ended.
func (p *puller) foresee(ctx context.Context, b *Bases, asked *sync.WaitGroup) {
	folder, err := realPath(p.Dir)
	if err != nil {
		return
	}
	state, err := b.read(folder)
	if err != nil {
		return
	}
	l, f := state.linkForPull(p.Artifact, ""), &p.foreseen
	if l == nil || l.Base.Version == 0 {
		return
	}
	asked.Go(func() {
		if s, err := client.Call(ctx, p.client, api.GetVersion, p.at(l.Base.Version)); err == nil {
			f.base = s
		}
	})
	var size int64
	for _, file := range l.Files {
		if artifact.IsText(file.Type) && size+file.Size <= maxForeseen {
			f.paths, size = append(f.paths, file.Path), size+file.Size
		}
	}
	if len(f.paths) == 0 {
		return
	}
	asked.Go(func() {
		if answer, err := client.Call(ctx, p.client, api.ReadFiles, api.ReadFilesInput{VersionInput: p.at(p.Version), Paths: f.paths}); err == nil {
			defer answer.Body.Close()
			f.joined, _ = io.ReadAll(io.LimitReader(answer.Body, 2*maxForeseen)) // what did arrive is verified
		}
	})
}

// files returns those that arrived as the manifest describes them.
func (f foresight) files(m *artifact.Manifest) map[artifact.Digest][]byte {
	found, rest := map[artifact.Digest][]byte{}, f.joined
	for _, path := range f.paths {
		file, ok := m.Find(path)
		if !ok || rest == nil || file.Size > int64(len(rest)) || artifact.Sum(rest[:file.Size]) != file.Digest {
			break
		}
		found[file.Digest], rest = rest[:file.Size:file.Size], rest[file.Size:]
	}
	return found
}
