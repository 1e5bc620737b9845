package publish

import (
	"context"
	"encoding/json"
	"io"
	"sync"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/client"
)

// maxInline is the most bytes worth sending unasked, to save a request, with the manifest's. It is below the 256 KiB
// that net/http reads to the end after a refusal, so the answer is never lost to a closed connection.
const maxInline = 250 << 10

// maxRounds allows for the server dropping a blob between two requests.
const maxRounds = 4

// lacking lists, each once, the digests that are not held.
func (p *Plan) lacking(h held) []artifact.Digest {
	var digests []artifact.Digest
	seen := map[artifact.Digest]bool{}
	for _, f := range p.files {
		if !h.has(f.Digest) && !seen[f.Digest] && !f.remoteOnly() {
			digests, seen[f.Digest] = append(digests, f.Digest), true
		}
	}
	return digests
}

// inline returns what the link's base lacks, if that is little.
func (p *Plan) inline(l *link) []artifact.Digest {
	if l == nil || len(l.Held) == 0 {
		return nil
	}
	digests := p.lacking(l.Held)
	listed, _ := json.Marshal(api.PublishInput{Manifest: p.Manifest, Blobs: digests}) // the request says if it cannot be encoded
	if _, size, err := p.holders(digests); err != nil || size+int64(len(listed)) > maxInline {
		return nil
	}
	return digests
}

// holders returns a file for each digest, and their size together. A server
// that asks for anything else gets nothing.
func (p *Plan) holders(digests []artifact.Digest) (files []*source, size int64, err error) {
	byDigest := make(map[artifact.Digest]*source, len(p.files))
	for _, f := range p.files {
		if byDigest[f.Digest] == nil || !f.remoteOnly() {
			byDigest[f.Digest] = f
		}
	}
	for _, d := range digests {
		f := byDigest[d]
		if f == nil {
			return nil, 0, artifact.Errorf(artifact.CodeFailed, "the server asked for %s, which is no file of this version", d)
		}
		if f.remoteOnly() {
			return nil, 0, artifact.Errorf(artifact.CodeNotFound, "neither the server nor this folder holds %q", f.Path).
				WithHint("Leave it out with --exclude, or give it a source with --file.")
		}
		files, size = append(files, f), size+f.Size
	}
	return files, size, nil
}

func (s *sender) rehearse(ctx context.Context, in api.PublishInput) (err error) {
	in.Blobs = nil
	if s.result.Published, err = client.Call(ctx, s.client, api.Publish, in); err == nil {
		_, s.result.PendingBytes, err = s.holders(s.result.Missing)
	}
	return err
}

// upload sends the manifest, with in.Blobs at first and then with whatever the server lacks.
func (s *sender) upload(ctx context.Context, in api.PublishInput) error {
	for range maxRounds {
		files, size, err := s.holders(in.Blobs)
		if err != nil {
			return err
		}
		body := &stream{files: files, total: size, progress: s.Progress}
		in.Upload = api.Upload{Body: body, Length: size}
		answer, err := client.Call(ctx, s.client, api.Publish, in)
		sent, failed := body.stop()
		s.result.UploadedBytes += sent
		switch {
		case err != nil && failed != nil:
			return failed
		case err != nil:
			return err
		case answer.Status != api.Incomplete:
			s.result.Published = answer
			return nil
		}
		in.Blobs = answer.Missing
	}
	return artifact.Errorf(artifact.CodeFailed, "the server keeps asking for files that it has been sent").WithHint("Try again shortly.")
}

// stream is the bytes of files, one after another. None of a file leaves before all of it has matched its digest.
type stream struct {
	mu          sync.Mutex // the transport may still be reading when the answer has come
	files       []*source
	buf, unread []byte
	sent, total int64
	progress    func(sent, total int64)
	failed      error
}

func (s *stream) Read(p []byte) (n int, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for n < len(p) && s.failed == nil && len(s.unread)+len(s.files) > 0 {
		if len(s.unread) == 0 {
			s.next()
		}
		copied := copy(p[n:], s.unread)
		n, s.unread = n+copied, s.unread[copied:]
	}
	if s.failed != nil {
		return 0, s.failed
	}
	if n == 0 && len(p) > 0 {
		return 0, io.EOF
	}
	if s.sent += int64(n); s.progress != nil {
		s.progress(s.sent, s.total)
	}
	return n, nil
}

func (s *stream) next() {
	f := s.files[0]
	if s.files, s.unread = s.files[1:], f.data; f.data == nil {
		s.buf, s.failed = f.pinned.ReadExact(s.buf, f.Digest)
		s.unread = s.buf
	}
}

// stop ends the stream, and says how far it got and whether a file failed it.
func (s *stream) stop() (sent int64, failed error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	failed, s.failed = s.failed, io.ErrClosedPipe
	return s.sent, failed
}
