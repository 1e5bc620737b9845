package publisher

import (
	"context"
	"errors"
	"io/fs"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/internal/cli"
	"github.com/offprint-dev/offprint/internal/cli/term"
	"github.com/offprint-dev/offprint/internal/watchers"
)

// watchControl is a flag that acts on the home's running watchers, and the state that it gives each kind.
type watchControl struct {
	flag, usage string
	states      map[watchers.Kind]watchers.State
}

func watchControls() []watchControl {
	type states = map[watchers.Kind]watchers.State
	return []watchControl{
		{"status", "list the agents' watches and the responders that are running", nil},
		{"pause", "pause its responders; new comments wait", states{watchers.Responder: watchers.Paused}},
		{"resume", "resume its paused responders", states{watchers.Responder: watchers.Active}},
		{"disarm", "end its responders' replies for good", states{watchers.Responder: watchers.Disarmed}},
		{"stop", "stop agents' watches of it, and disarm its responders", states{watchers.Responder: watchers.Disarmed, watchers.Agent: watchers.Stopped}},
	}
}

// chosenControl returns the one that the flags name, if any.
func chosenControl(cmd *cobra.Command) (chosen *watchControl, err error) {
	for _, c := range watchControls() {
		if on, _ := cmd.Flags().GetBool(c.flag); !on {
			continue
		}
		if chosen != nil || cmd.Flags().Changed("since") || cmd.Flags().Changed("reply-with") {
			return nil, artifact.Usagef("--%s acts on watches that are running, and goes with no other flag of watch", c.flag)
		}
		chosen = &c
	}
	return chosen, nil
}

func (c *watchControl) run(ctx context.Context, app *cli.App, refText string) error {
	ref, err := app.Resolve(ctx, refText)
	if err != nil {
		return err
	}
	if c.flag == "resume" && ref.Client.Agent {
		return artifact.Errorf(artifact.CodeForbidden, "only a person can resume replies").WithHint("An agent asks them with the tool resume_replies.")
	}
	h, err := app.Home()
	if err != nil {
		return err
	}
	registry := watchers.In(h)
	records, err := registry.List(ref.Artifact)
	if err == nil && (c.flag == "pause" || c.flag == "resume") {
		err = watchers.CheckArmed(records)
	}
	if err != nil {
		return err
	}
	list := api.List[watchers.Record]{Items: []watchers.Record{}}
	for _, r := range records {
		if to, ok := c.states[r.Kind]; ok {
			why := "the person ran --" + c.flag
			if to == watchers.Active {
				why = ""
			}
			if r, err = registry.Set(r.ID, to, why); errors.Is(err, fs.ErrNotExist) {
				continue // it has just ended
			} else if err != nil {
				return err
			}
		}
		list.Items = append(list.Items, r)
	}
	return cli.PrintList(app, list, &term.Table{Header: []string{"KIND", "PID", "STATE", "PROGRAM", "WHY"}}, func(r watchers.Record) []string {
		return []string{string(r.Kind), strconv.Itoa(r.PID), string(r.State), r.Program, r.Why}
	}, "No agent or responder of this home is watching it.")
}
