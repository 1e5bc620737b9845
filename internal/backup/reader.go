package backup

import (
	"bufio"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"hash"
	"io"
	"strings"

	"github.com/offprint-dev/offprint/artifact"
)

// maxJSON bounds a part that is read into memory. It is well above the largest row, a manifest.
const maxJSON = 64 * artifact.MiB

// Reader reads a backup part by part.
type Reader struct {
	Header Header

	in   *bufio.Reader
	sum  hash.Hash
	left int64 // of the current part's bytes
	open bool  // the current part's digest is yet to be read
}

// NewReader reads a backup's header.
func NewReader(in io.Reader) (*Reader, error) {
	r := &Reader{in: bufio.NewReaderSize(in, 64<<10), sum: sha256.New()}
	if start, _ := r.in.Peek(len(magic)); string(start) != magic {
		return nil, artifact.Errorf(artifact.CodeInvalid, "this is not a backup of Offprint").
			WithHint("Give a file that `publisher admin backup` wrote; if it was compressed, unpack it first.")
	}
	line, err := r.line()
	if err != nil {
		return nil, err
	}
	if found := strings.TrimSuffix(string(line[len(magic):]), "\n"); found != format {
		return nil, artifact.Errorf(artifact.CodeInvalid, "the backup is in format %.20q, and this program reads format %s", found, format).
			WithHint("Restore it with the release of Offprint that wrote it, or a newer one.")
	}
	part, err := r.Next()
	if err == nil && part.Kind != kindHeader || errors.Is(err, io.EOF) {
		err = Damaged("it has no header")
	}
	if err != nil {
		return nil, err
	}
	return r, r.JSON(&r.Header)
}

// Next checks the current part and moves on. It gives io.EOF only at the end of a whole backup.
func (r *Reader) Next() (part Part, err error) {
	if err := r.finish(); err != nil {
		return part, err
	}
	line, err := r.line()
	if err != nil {
		return part, err
	}
	if json.Unmarshal(line, &part) != nil || part.Size < 0 {
		return part, Damaged("a part's heading cannot be read")
	}
	r.left, r.open = part.Size, true
	switch part.Kind {
	case kindFailure:
		failure := &artifact.Error{}
		if err := r.JSON(failure); err != nil {
			return part, err
		}
		return part, failure
	case kindEnd:
		if err := r.finish(); err != nil {
			return part, err
		}
		if _, err = r.in.ReadByte(); err == nil {
			err = Damaged("it goes on after its end")
		}
	}
	return part, err
}

// Read gives the current part's bytes, which are not to be trusted until Next has succeeded.
func (r *Reader) Read(p []byte) (int, error) {
	if r.left == 0 {
		return 0, io.EOF
	}
	n, err := r.in.Read(p[:min(int64(len(p)), r.left)])
	r.sum.Write(p[:n])
	r.left -= int64(n)
	return n, cutShort(err)
}

// JSON checks the current part, and decodes it.
func (r *Reader) JSON(into any) error {
	if r.left > maxJSON {
		return Damaged("a part is too large")
	}
	body, err := io.ReadAll(r)
	if err != nil {
		return err
	}
	if err := r.finish(); err != nil {
		return err
	}
	if err := json.Unmarshal(body, into); err != nil {
		return Damaged(err.Error())
	}
	return nil
}

func (r *Reader) finish() error {
	if !r.open {
		return nil
	}
	if _, err := io.Copy(io.Discard, r); err != nil {
		return err
	}
	want := digestLine(r.sum)
	got := make([]byte, len(want))
	if _, err := io.ReadFull(r.in, got); err != nil {
		return cutShort(err)
	}
	if string(got) != want {
		return Damaged("it does not match its digests")
	}
	r.sum.Write(got)
	r.open = false
	return nil
}

func (r *Reader) line() ([]byte, error) {
	line, err := r.in.ReadSlice('\n')
	if errors.Is(err, bufio.ErrBufferFull) {
		return nil, Damaged("a part's heading is too long")
	}
	r.sum.Write(line)
	return line, cutShort(err)
}

func cutShort(err error) error {
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return Damaged("it is cut short")
	}
	return err
}

// Damaged is the refusal of a backup that is not as it was written.
func Damaged(how string) error {
	return artifact.Errorf(artifact.CodeInvalid, "the backup is damaged: %s", how).
		WithHint("Nothing was changed. Use another copy of it, or another backup.")
}
