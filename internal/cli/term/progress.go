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

// Progress is a line that shows how far a job is. It is safe for concurrent use.
type Progress struct {
	w     *Writer
	label string

	mu      sync.Mutex
	line    string
	next    time.Time
	waiting bool // a timer will draw the line
	drawn   int  // columns
	done    bool
}

// Progress starts a progress line, which only a terminal gets, and only for a long job.
func (w *Writer) Progress(label string) *Progress {
	return &Progress{w: w, label: label, next: time.Now().Add(progressDelay), done: !w.IsTerminal}
}

// Update says how many bytes have been moved.
func (p *Progress) Update(moved, total int64) {
	if total > 0 && p.w.IsTerminal {
		p.Show(Bar(p.label, moved, total) + fmt.Sprintf("  %s of %s", artifact.FormatSize(moved), artifact.FormatSize(total)))
	}
}

// Bar draws how much of a total above 0 is done.
func Bar(label string, done, total int64) string {
	percent := int(min(done, total) * 100 / total)
	return fmt.Sprintf("%s [%-*s] %3d%%", label, barWidth, strings.Repeat("=", percent*barWidth/100), percent)
}

// Show replaces the line. One that comes too soon after the last is drawn when its time comes, unless another has followed.
func (p *Progress) Show(line string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.line = line
	p.draw()
}

// draw needs the lock.
func (p *Progress) draw() {
	if p.done || p.waiting {
		return
	}
	if wait := time.Until(p.next); wait > 0 {
		p.waiting = true
		time.AfterFunc(wait, func() {
			p.mu.Lock()
			defer p.mu.Unlock()
			p.waiting = false
			p.draw()
		})
		return
	}
	p.next = time.Now().Add(progressInterval)
	line := p.line
	if p.w.Width > 0 {
		line = cut(line, p.w.Width-1) // a line that wraps cannot be redrawn
	}
	p.drawn = max(p.drawn, columns(line))
	fmt.Fprintf(p.w.Raw, "\r%-*s", p.drawn, line)
}

// Pause erases the line, and keeps it away until resume is called.
func (p *Progress) Pause() (resume func()) {
	p.Close()
	return func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.done = !p.w.IsTerminal
	}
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
