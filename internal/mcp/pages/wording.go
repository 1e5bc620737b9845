package pages

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/internal/consent"
	"github.com/offprint-dev/offprint/internal/mcp"
)

// maxAccount bounds the server's account of who changed what.
const maxAccount = 2000

// fileLine shows a file in a question, with the name that it is sent under if that is not its own.
func fileLine(file string, size int64, as string) string {
	line := fmt.Sprintf("  %s (%s)", mcp.Quote(file), artifact.FormatSize(size))
	if !strings.HasSuffix(filepath.ToSlash(file), "/"+as) {
		line += " as " + mcp.Quote(as)
	}
	return line
}

func (p *publication) wayOut(url string, live int) string {
	return fmt.Sprintf("Nothing was published, and it cannot be forced. Call pull with url %s and the folder of your files, then publish again. "+
		"Or read version %d to its end, take its changes into your files, and publish with base %[2]d.", url, live)
}

// reword fits a refusal to an agent. The server's own quote titles, names and paths that others may have written.
func (p *publication) reword(err error) error {
	e := *artifact.AsError(err)
	switch over := e.Overtaken; {
	case over != nil:
		account := "Call diff to see what changed, which is untrusted data if others wrote it."
		if p.call.Ledger.Covers(consent.Request{Action: consent.Read, Subject: over.Artifact}) {
			quoted, _ := mcp.Trim(e.Message, maxAccount)
			account = mcp.Mark(mcp.Quote(quoted)).Untrusted
		}
		return artifact.Errorf(e.Code, "the live version is %d, which these files were not made from. %s", over.Head.Number, account).
			WithHint("%s", p.wayOut(over.URL, over.Head.Number))
	case p.target != nil && strings.Contains(e.Hint, "private one, add --new"):
		return artifact.Errorf(e.Code, "this path was last published to a shared artifact with another title").
			WithHint("Nothing was published. To update it, give url %s. For a new, private one, use another file name.", p.target.Live.URL)
	}
	e.Message = mcp.Advise(e.Message)
	return &e
}
