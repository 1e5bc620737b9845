package client

import (
	"errors"
	"io"
	"sync/atomic"
)

// sourceReader remembers why an upload's source failed, so that the failure
// is not mistaken for the network's.
type sourceReader struct {
	io.Reader
	failure atomic.Pointer[error]
}

func (s *sourceReader) Read(p []byte) (int, error) {
	n, err := s.Reader.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		failure := err
		s.failure.Store(&failure)
	}
	return n, err
}
