package packs

import (
	"crypto/sha256"
	"hash"
	"io"

	"github.com/offprint-dev/offprint/artifact"
)

// verifier passes on the bytes of files that follow one another, and fails
// rather than complete a file that does not match its digest.
type verifier struct {
	r     io.Reader
	files []artifact.File // none of them empty
	seen  int64           // of files[0]
	hash  hash.Hash
}

func newVerifier(r io.Reader, files []artifact.File) *verifier {
	return &verifier{r: r, files: files, hash: sha256.New()}
}

func (v *verifier) Read(p []byte) (int, error) {
	n, err := v.r.Read(p)
	for rest := p[:n]; len(rest) > 0 && len(v.files) > 0; {
		f := v.files[0]
		part := rest[:min(int64(len(rest)), f.Size-v.seen)]
		rest = rest[len(part):]
		v.hash.Write(part)
		if v.seen += int64(len(part)); v.seen < f.Size {
			break
		}
		var sum artifact.Digest
		if v.hash.Sum(sum[:0]); sum != f.Digest {
			// No bytes with the error: io.ReadFull drops an error that comes with enough of them.
			return 0, artifact.Errorf(artifact.CodeFileChanged, "the bytes sent for %q do not match its digest", f.Path).
				WithHint("Nothing was published. Publish again once the file is no longer being written.")
		}
		v.files, v.seen = v.files[1:], 0
		v.hash.Reset()
	}
	if err != nil && len(v.files) > 0 {
		return 0, artifact.Errorf(artifact.CodeInvalid, "the upload ended inside %q: %s", v.files[0].Path, err.Error()).
			WithHint("Nothing was published. Publish again.")
	}
	return n, err
}
