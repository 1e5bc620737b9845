package bundle

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"io"
	"sync"

	"github.com/offprint-dev/offprint/artifact"
)

// memo computes each key's value once, however many goroutines ask.
type memo[K comparable, V any] struct{ entries sync.Map }

func (m *memo[K, V]) get(key K, compute func() V) V {
	entry, ok := m.entries.Load(key)
	if !ok {
		entry, _ = m.entries.LoadOrStore(key, sync.OnceValue(compute))
	}
	return entry.(func() V)()
}

// result lets a memo remember a failure.
type result[T any] struct {
	value T
	err   error
}

func try[K comparable, T any](m *memo[K, result[T]], key K, compute func() (T, error)) (T, error) {
	r := m.get(key, func() result[T] {
		value, err := compute()
		return result[T]{value, err}
	})
	return r.value, r.err
}

// digest sums a list of strings, in such a way that no other list has the same sum.
func digest(parts ...string) artifact.Digest {
	h := sha256.New()
	for _, part := range parts {
		h.Write(binary.AppendUvarint(nil, uint64(len(part))))
		_, _ = io.WriteString(h, part) // a hash cannot fail
	}
	return artifact.Digest(h.Sum(nil))
}

func short(d artifact.Digest) string { return d.String()[:10] }

// literal writes plain data as JavaScript that is also safe inside HTML.
func literal(value any) string {
	text, _ := json.Marshal(value) // callers pass strings, and lists and maps of them
	return string(text)
}
