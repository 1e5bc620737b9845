package term

import (
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/offprint-dev/offprint/artifact"
)

const (
	// progressDelay keeps a quick job from flashing a bar.
	progressDelay    = 300 * time.Millisecond
	progressInterval = 100 * time.Millisecond
	barWidth         = 20
)

// Progress is a line that shows how far a transfer is. It is safe for concurrent use.
type Progress struct {
	w     *Writer
	label string

	mu    sync.Mutex
	next  time.Time
	drawn int // columns
	done  bool
}

// Progress starts a progress line, which only a terminal gets, and only for a long job.
func (w *Writer) Progress(label string) *Progress {
	return &Progress{w: w, label: label, next: time.Now().Add(progressDelay), done: !w.IsTerminal}
}

// Update says how many bytes have been moved.
func (p *Progress) Update(moved, total int64) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.done || total <= 0 || time.Now().Before(p.next) {
		return
	}
	p.next = time.Now().Add(progressInterval)
	percent := int(min(moved, total) * 100 / total)
	line := fmt.Sprintf("%s [%-*s] %3d%%  %s of %s", p.label, barWidth, strings.Repeat("=", percent*barWidth/100),
		percent, artifact.FormatSize(moved), artifact.FormatSize(total))
	if p.w.Width > 0 {
		line = cut(line, p.w.Width-1) // a line that wraps cannot be redrawn
	}
	p.drawn = max(p.drawn, columns(line))
	fmt.Fprintf(p.w.Raw, "\r%-*s", p.drawn, line)
}

// Close erases the line.
func (p *Progress) Close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if !p.done && p.drawn > 0 {
		fmt.Fprintf(p.w.Raw, "\r%*s\r", p.drawn, "")
	}
	p.done = true
}
