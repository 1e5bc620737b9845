package publisher

import (
	"context"
	"errors"
	"io"
	"strings"
	"time"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/client"
	"github.com/offprint-dev/offprint/internal/cli"
	"github.com/offprint-dev/offprint/watch"
)

const decisionsRetry = 500 * time.Millisecond

// awaitDecisions lists again after each event that may have changed the list. As
// it follows the log from where the list was made, no answer falls between the two.
func awaitDecisions(ctx context.Context, app *cli.App, ref *cli.Ref, list api.Decisions, o decisionsOptions) (api.Decisions, error) {
	if o.timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, o.timeout)
		defer cancel()
	}
	for said := ""; ; {
		open := openDecisions(list)
		if open == "" {
			return list, nil
		}
		if open != said && !app.JSON {
			app.Err.Linef("Waiting for an answer to: %s", open)
		}
		said = open
		next, err := nextDecisions(ctx, app, ref, list.Seq, o.id)
		switch {
		case err == nil:
			list = next
		case errors.Is(ctx.Err(), context.DeadlineExceeded):
			return list, artifact.Errorf(artifact.CodeTimeout, "timed out after %s with no answer to: %s", o.timeout, open).
				WithHint("Wait again; an answer that is given meanwhile is kept.")
		case ctx.Err() != nil:
			return list, ctx.Err()
		case artifact.AsError(err).Code.Status() < 500:
			return list, err
		default:
			select {
			case <-ctx.Done():
			case <-time.After(decisionsRetry):
			}
		}
	}
}

func nextDecisions(ctx context.Context, app *cli.App, ref *cli.Ref, since int64, id string) (list api.Decisions, err error) {
	o := watch.FollowOptions{
		URL: ref.Client.URL(), Header: ref.Client.Header(), Dial: ref.Dial, Proxy: client.Proxy,
		Artifact: ref.Artifact, Since: &since,
	}
	err = watch.Follow(ctx, o, func(e api.Event) error {
		if e.Type == api.EventDecision || e.Type == api.EventVersion || e.Seq < since {
			return io.EOF
		}
		return nil
	})
	if err != nil && err != io.EOF { //nolint:errorlint // a broken connection may wrap it
		return list, err
	}
	if ref.Local != nil {
		// It may have restarted on another port.
		if ref, err = app.Resolve(ctx, ref.Artifact); err != nil {
			return list, err
		}
	}
	return listDecisions(ctx, ref, id)
}

func openDecisions(list api.Decisions) string {
	var ids []string
	for _, d := range list.Items {
		if d.Status == api.DecisionOpen {
			ids = append(ids, d.ID)
		}
	}
	return strings.Join(ids, ", ")
}
