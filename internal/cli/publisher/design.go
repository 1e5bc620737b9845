package publisher

import (
	"context"
	"fmt"

	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/internal/cli"
	"github.com/offprint-dev/offprint/internal/cli/term"
)

// noDesign is the value of --design that drops a page's pin.
const noDesign = "none"

// resolvePin turns the value of --design into the version that a URL fixed, or else the project's head.
func resolvePin(ctx context.Context, app *cli.App, text string) (*artifact.Pin, error) {
	if text == noDesign {
		return &artifact.Pin{}, nil
	}
	_, project, err := app.ResolveProject(ctx, text)
	if err != nil {
		return nil, err
	}
	return &artifact.Pin{Artifact: project.ID, Version: project.Version}, nil
}

func designField(out *term.Writer, pin artifact.Pin) {
	if pin.Artifact != "" {
		out.Field("Design", fmt.Sprintf("version %d of %s", pin.Version, pin.Artifact))
	}
}
