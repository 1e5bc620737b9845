package web

import (
	"bytes"
	"compress/gzip"
	"net/http"
	"strconv"
	"strings"
	"time"
)

// WantsGzip reports whether to answer r compressed. A range is always one of the plain bytes.
func WantsGzip(r *http.Request) bool {
	if len(r.Header["Range"]) > 0 {
		return false
	}
	for _, line := range r.Header["Accept-Encoding"] {
		for coding := range strings.SplitSeq(line, ",") {
			name, parameter, _ := strings.Cut(coding, ";")
			if strings.EqualFold(strings.TrimSpace(name), "gzip") {
				_, weight, _ := strings.Cut(parameter, "=")
				q, err := strconv.ParseFloat(strings.TrimSpace(weight), 64)
				return err != nil || q > 0
			}
		}
	}
	return false
}

// Gzip compresses body.
func Gzip(body []byte) []byte {
	var out bytes.Buffer
	zw := gzip.NewWriter(&out)
	_, _ = zw.Write(body) // writing to memory cannot fail
	_ = zw.Close()
	return bytes.Clone(out.Bytes()) // the result is kept, so shed the buffer's spare room
}

// Send answers r with body, honouring ranges and preconditions. The caller has set Content-Type and ETag.
func Send(w http.ResponseWriter, r *http.Request, body []byte) {
	if h := r.Header; len(h["Range"])+len(h["If-None-Match"])+len(h["If-Match"]) > 0 {
		http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(body))
		return
	}
	// ServeContent would copy the body in small pieces.
	w.Header()["Content-Length"] = []string{strconv.Itoa(len(body))}
	_, _ = w.Write(body) // the client has gone
}
