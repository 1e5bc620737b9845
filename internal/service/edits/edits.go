// Package edits answers the operations that change one text file of the live version.
package edits

import (
	"context"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/internal/service"
	"github.com/offprint-dev/offprint/internal/textdiff"
)

// The labels on the markers of a conflict.
const (
	ownLabel   = "your edit"
	otherLabel = "the newer version"
)

type handlers struct{ *service.Core }

// Register adds this area's operations to the core.
func Register(c *service.Core) {
	h := handlers{c}
	service.Handle(c, api.OpenText, h.open)
	service.Handle(c, api.ReplaceText, h.replace)
	service.Handle(c, api.SaveText, h.save)
	service.Handle(c, api.PreviewText, h.preview)
	service.Handle(c, api.Editing, h.presence)
}

func (h handlers) open(ctx context.Context, call service.Call, in api.FileInput) (api.Text, error) {
	f, err := h.read(ctx, call.Artifact, call.Artifact.Head, in.Path)
	if err != nil {
		return api.Text{}, err
	}
	return api.Text{Path: f.Path, Version: f.version.Number, Text: unixLines(f.text)}, nil
}

func (h handlers) replace(ctx context.Context, call service.Call, in api.ReplaceInput) (api.Published, error) {
	return h.change(ctx, call, in.Path, func(head *file) (string, error) {
		old := in.Old
		if !strings.Contains(head.text, old) {
			old = head.ownLines(old)
		}
		at := strings.Index(head.text, old)
		switch {
		case at < 0:
			return "", artifact.Errorf(artifact.CodeInvalid, "%.80q is not in %q at version %d", in.Old, head.Path, head.version.Number).
				WithHint("The text must match the source exactly. `publisher pull` gets the source.")
		case at != strings.LastIndex(head.text, old):
			line := func(offset int) int { return 1 + strings.Count(head.text[:offset], "\n") }
			return "", artifact.Errorf(artifact.CodeInvalid, "%.80q is in %q more than once: first on line %d, last on line %d",
				in.Old, head.Path, line(at), line(strings.LastIndex(head.text, old))).WithHint("Include more of the text around it.")
		}
		return head.text[:at] + head.ownLines(in.New) + head.text[at+len(old):], nil
	})
}

func (h handlers) save(ctx context.Context, call service.Call, in api.SaveInput) (out api.Saved, err error) {
	text, err := readText(call.Artifact, in.Upload)
	if err != nil {
		return out, err
	}
	if textdiff.HasMarkers(text, ownLabel, otherLabel) {
		return out, artifact.Errorf(artifact.CodeConflict, "the text still has a conflict in it").
			WithHint("Keep what you want between <<<<<<< and >>>>>>>, and remove those lines.")
	}
	if in.Base < 1 {
		return out, artifact.Errorf(artifact.CodeInvalid, "a save needs the number of the version that it was made from")
	}
	base, err := h.read(ctx, call.Artifact, in.Base, in.Path)
	if err != nil {
		return out, err
	}
	published, err := h.change(ctx, call, base.Path, func(head *file) (string, error) {
		merged, conflicts := textdiff.Merge([]byte(unixLines(base.text)), text, []byte(unixLines(head.text)), ownLabel, otherLabel)
		out = api.Saved{
			Text:      api.Text{Path: head.Path, Version: head.version.Number, Text: string(merged)},
			Conflicts: conflicts, Merged: string(merged) != string(text),
		}
		if conflicts > 0 || out.Text.Text == unixLines(head.text) {
			return head.text, nil
		}
		return head.ownLines(out.Text.Text), nil
	})
	if out.Conflicts == 0 {
		out.Version = published.Version
	}
	return out, err
}

func (h handlers) preview(ctx context.Context, call service.Call, in api.PreviewInput) (api.Preview, error) {
	text, err := readText(call.Artifact, in.Upload)
	if err != nil {
		return api.Preview{}, err
	}
	// The mark overrules whatever encoding the page declares for its saved form.
	draft, err := h.Drafts.Hold(ctx, call, append([]byte("\ufeff"), text...))
	return api.Preview{Draft: draft}, err
}

func readText(a artifact.Artifact, upload api.Upload) ([]byte, error) {
	if upload.Body == nil {
		return nil, artifact.Errorf(artifact.CodeInvalid, "the text must follow the input, in a request of the type %s", api.UploadType)
	}
	limit := a.Kind.Limits().TextFile
	text, err := io.ReadAll(io.LimitReader(upload.Body, limit+1))
	switch {
	case err != nil:
		return nil, fmt.Errorf("read the text: %w", err)
	case int64(len(text)) > limit:
		return nil, artifact.Errorf(artifact.CodeLimit, "the text is over the limit of %s", artifact.FormatSize(limit))
	case !utf8.Valid(text):
		return nil, artifact.Errorf(artifact.CodeInvalid, "the text is not UTF-8")
	}
	return []byte(unixLines(string(text))), nil
}
