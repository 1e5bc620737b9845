// Package blob stores immutable objects by name. It knows nothing of what is in them.
package blob

import (
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"time"
)

// Store is a place for objects. A missing object is reported as fs.ErrNotExist.
type Store interface {
	// Put stores exactly size bytes under a new name. When it returns nil the
	// object is durable; if r fails, nothing is left.
	Put(ctx context.Context, name string, r io.Reader, size int64) error
	// Open reads length bytes from offset. The reader ends early if the object does.
	Open(ctx context.Context, name string, offset, length int64) (io.ReadCloser, error)
	// Delete removes an object, if it is there.
	Delete(ctx context.Context, name string) error
	List(ctx context.Context) iter.Seq2[Object, error]
}

// Object describes one stored object.
type Object struct {
	Name     string
	Size     int64
	Modified time.Time
}

// short explains a reader that ended too soon, and leaves its other errors as they are.
func short(err error, got, size int64) error {
	if errors.Is(err, io.EOF) {
		return fmt.Errorf("got %d of %d bytes: %w", got, size, io.ErrUnexpectedEOF)
	}
	return err
}
