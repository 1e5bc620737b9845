package publisher

import (
	"context"
	"strings"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/client"
	"github.com/offprint-dev/offprint/internal/child"
	"github.com/offprint-dev/offprint/internal/cli"
	"github.com/offprint-dev/offprint/internal/cli/term"
	"github.com/offprint-dev/offprint/internal/responder"
	"github.com/offprint-dev/offprint/internal/watchers"
)

type replyFlags struct {
	line, to string
	options  responder.Options
}

func (f *replyFlags) add(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&f.line, "reply-with", "", "answer each new comment with the output of `COMMAND`, which reads the thread as JSON")
	flags.StringVar(&f.to, "reply-to", "editors", "`WHO` is answered: editors or, if you own the artifact, commenters")
	flags.IntVar(&f.options.PerHour, "reply-limit", 20, "pause after `N` runs of the command in an hour")
	flags.DurationVar(&f.options.Timeout, "reply-timeout", 5*time.Minute, "end a run of the command after `TIME`")
}

func (f *replyFlags) check(cmd *cobra.Command) (err error) {
	given := cmd.Flags().Changed
	f.options.From = artifact.Role(strings.TrimSuffix(strings.ToLower(f.to), "s"))
	switch {
	case !given("reply-with") && (given("reply-to") || given("reply-limit") || given("reply-timeout")):
		return artifact.Usagef("--reply-to, --reply-limit and --reply-timeout need --reply-with")
	case f.options.From != artifact.RoleEditor && f.options.From != artifact.RoleCommenter:
		return artifact.Usagef("--reply-to takes editors or commenters, not %q", f.to)
	case f.options.PerHour <= 0 || f.options.Timeout <= 0:
		return artifact.Usagef("--reply-limit and --reply-timeout must be above zero")
	case given("reply-with"):
		f.options.Command, err = child.Command(f.line)
	}
	return err
}

// withReplies runs follow beside a responder, which hears each event after show has.
func withReplies(ctx context.Context, app *cli.App, ref *cli.Ref, o responder.Options, show func(api.Event) error, follow func(func(api.Event) error) error) (err error) {
	h, err := app.Home()
	if err != nil {
		return err
	}
	if o.Artifact, err = client.Call(ctx, ref.Client, api.GetArtifact, api.VersionInput{Target: ref.Target}); err != nil {
		return err
	}
	o.Connect = func(ctx context.Context) (*client.Client, error) {
		if ref.Local == nil {
			return ref.Client, nil
		}
		conn, err := app.ConnectIfRunning() // the local server may have moved, or been stopped on purpose
		if err != nil || conn == nil || conn.Local == nil {
			return nil, artifact.Errorf(artifact.CodeUnreachable, "the local server is not running")
		}
		return conn.Client, nil
	}
	var printing sync.Mutex
	o.Report = func(r responder.Report) {
		printing.Lock()
		defer printing.Unlock()
		printReport(app, r)
	}
	r, err := responder.New(watchers.In(h), o)
	if err != nil {
		return err
	}
	ctx, stop := context.WithCancel(ctx)
	var running sync.WaitGroup
	defer running.Wait()
	defer stop()
	running.Go(func() { r.Run(ctx) })
	return follow(func(e api.Event) error {
		printing.Lock()
		defer printing.Unlock()
		r.Hear(e)
		return show(e)
	})
}

func printReport(app *cli.App, r responder.Report) {
	_ = app.Print(r, func(out *term.Writer) { // the next event finds a broken stream too
		switch {
		case r.State == watchers.Active:
			out.Linef("-\treplies resumed")
		case r.State == watchers.Paused:
			out.Linef("-\treplies paused, because %s. To go on: publisher watch %s --resume", r.Why, r.Artifact)
		case r.State != "":
			out.Linef("-\treplies %s, because %s", r.State, r.Why)
		case r.Why != "":
			out.Linef("-\t%s in %s: %s", r.Type, r.Thread, r.Why)
		default:
			out.Linef("-\t%s in %s", r.Type, r.Thread)
		}
	})
}
