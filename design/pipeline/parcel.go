package pipeline

import (
	"context"
	"io"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/client"
	"github.com/offprint-dev/offprint/design"
)

// parcel is the bytes of a version, each read only when the server asks for it.
type parcel struct {
	content  map[artifact.Digest]func() ([]byte, error)
	sizes    map[artifact.Digest]int64
	progress func(sent, total int64)
	sent     int64
}

func newParcel(v *version) *parcel {
	p := &parcel{content: map[artifact.Digest]func() ([]byte, error){}, sizes: map[artifact.Digest]int64{}, progress: func(int64, int64) {}}
	for _, f := range v.manifest.Files {
		if data, ok := v.files[f.Path]; ok {
			p.content[f.Digest] = func() ([]byte, error) { return data, nil }
		}
		p.sizes[f.Digest] = f.Size
	}
	return p
}

func (r *run) parcel(v *version, diff design.Diff) *parcel {
	p := newParcel(v)
	p.progress = func(sent, total int64) { r.report(Progress{Stage: StageUpload, Done: sent, Total: total}) }
	add := func(s design.Screenshot) {
		if _, listed := p.sizes[s.Digest]; listed {
			// Shots that look alike share a digest, and only some of them may be on this disk.
			other := p.content[s.Digest]
			p.content[s.Digest] = func() ([]byte, error) {
				if other != nil && !r.album.has(s) {
					return other()
				}
				return r.album.read(s)
			}
		}
	}
	for _, s := range diff.Before {
		add(s)
	}
	for _, shot := range diff.Shots {
		if shot.Screenshot != nil {
			add(*shot.Screenshot)
		}
	}
	return p
}

// send offers the manifest, and then whatever the server lacks of it.
func (p *parcel) send(ctx context.Context, c *client.Client, in api.PublishInput) (api.Published, error) {
	// More than two rounds allow for the server dropping a blob between them.
	const maxRounds = 4
	in.Kind = artifact.KindDesign
	for range maxRounds {
		answer, err := p.post(ctx, c, in)
		if err != nil || answer.Status != api.Incomplete {
			return answer, err
		}
		in.Blobs = answer.Missing
	}
	return api.Published{}, artifact.Errorf(artifact.CodeFailed, "the server keeps asking for files that it has been sent").WithHint("Try again shortly.")
}

func (p *parcel) post(ctx context.Context, c *client.Client, in api.PublishInput) (api.Published, error) {
	var total int64
	for _, digest := range in.Blobs {
		if p.content[digest] == nil {
			return api.Published{}, artifact.Errorf(artifact.CodeFailed, "the server asked for %s, which is no file of this version", digest)
		}
		total += p.sizes[digest]
	}
	body, feed := io.Pipe()
	fed := make(chan int64)
	go func() {
		var sent int64
		var err error
		for i := 0; i < len(in.Blobs) && err == nil; i++ {
			var data []byte
			if data, err = p.content[in.Blobs[i]](); err == nil && len(data) > 0 {
				var n int
				n, err = feed.Write(data)
				sent += int64(n)
				p.progress(sent, total)
			}
		}
		feed.CloseWithError(err)
		fed <- sent
	}()
	request := in
	request.Upload = api.Upload{Body: body, Length: total}
	answer, err := client.Call(ctx, c, api.Publish, request)
	body.Close()
	p.sent += <-fed
	return answer, err
}
