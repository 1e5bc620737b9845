package workflows

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/internal/consent"
	"github.com/offprint-dev/offprint/internal/mcp"
	"github.com/offprint-dev/offprint/internal/runs"
)

// maxWait is in seconds. Clients commonly give up on a call after a minute.
const maxWait = 50

type statusInput struct {
	RunID  string `json:"run_id"`
	Wait   *int   `json:"wait_seconds,omitempty"`
	Stop   bool   `json:"stop,omitempty"`
	Cursor string `json:"cursor,omitempty"`
}

// outcome is all of a run's state that a script or its agents had a hand in.
type outcome struct {
	Result   json.RawMessage    `json:"result,omitempty"`
	Error    *artifact.Error    `json:"error,omitempty"`
	Phases   []runs.Phase       `json:"phases,omitempty"`
	Warnings []artifact.Warning `json:"warnings,omitempty"`
}

type report struct {
	RunID  string `json:"run_id"`
	Status string `json:"status"`
	Counts counts `json:"counts"`
	outcome
	// Part stands in for an outcome that is over the budget.
	Part       *mcp.Part `json:"part,omitempty"`
	NextCursor string    `json:"next_cursor,omitempty"`
	mcp.Untrusted
}

type counts struct {
	runs.Counts
	Dropped int `json:"dropped"`
}

func (t *tools) status(ctx context.Context, c *mcp.Call, in statusInput) (report, error) {
	if err := c.Writable(); in.Stop && err != nil {
		return report{}, err
	}
	run, err := open(ctx, c, in.RunID)
	if err != nil {
		return report{}, err
	}
	if in.Stop {
		err = t.stop(ctx, c, run)
	} else {
		err = wait(ctx, run, in.Wait)
	}
	if err != nil {
		return report{}, err
	}
	s, err := run.Status()
	if err != nil {
		return report{}, err
	}
	if s.Error != nil {
		s.Error = mcp.Advised(s.Error)
	}
	page, err := mcp.Page(in.Cursor, mcp.Whole([]outcome{{s.Result, s.Error, s.Phases, s.Warnings}}, run.ID))
	out := report{RunID: run.ID, Status: s.State, Counts: counts{s.Counts, s.Dropped}, Part: page.Part, NextCursor: page.NextCursor, Untrusted: mcp.Mark("part")}
	if len(page.Items) > 0 {
		out.outcome, out.Untrusted = page.Items[0], mcp.Mark("result", "error", "phases", "warnings")
	}
	return out, err
}

// stop asks first, unless the run is the agent's own.
func (t *tools) stop(ctx context.Context, c *mcp.Call, run *runs.Run) error {
	s, err := run.Status()
	if err != nil || s.State != runs.Running {
		return err
	}
	if _, own := t.started.Load(run.ID); !own {
		question := fmt.Sprintf("Let the agent stop %s, a run of the workflow %q that was started elsewhere? Its finished calls are kept.", run.ID, s.Name)
		if err := c.Consent(ctx, consent.Request{Action: consent.Workflow, EveryTime: true, Question: question}); err != nil {
			return err
		}
	}
	return run.Stop(ctx)
}

func wait(ctx context.Context, run *runs.Run, seconds *int) error {
	limit := maxWait
	if seconds != nil {
		limit = min(max(*seconds, 0), maxWait)
	}
	waiting, cancel := context.WithTimeout(ctx, time.Duration(limit)*time.Second)
	defer cancel()
	if err := run.Wait(waiting); waiting.Err() == nil {
		return err
	}
	return ctx.Err()
}
