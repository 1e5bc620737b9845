package api

import (
	"encoding/json"
	"strings"
	"time"

	"github.com/offprint-dev/offprint/artifact"
)

// RunPrefix starts the id of every run.
const RunPrefix = "wf_"

// IsRunID reports whether s has the shape of a remote run's id.
func IsRunID(s string) bool {
	id, ok := strings.CutPrefix(s, RunPrefix)
	return ok && artifact.IsID(id)
}

// The limits on remote runs.
const (
	// MaxRunSpec bounds a run's script and args together.
	MaxRunSpec = 8 * artifact.MiB
	// MaxRunJournal bounds a journal, and MaxRunAppend the lines of one request.
	MaxRunJournal = 256 * artifact.MiB
	MaxRunAppend  = 64 * artifact.MiB
	MaxRunLines   = 100_000
	// MaxRunEvents bounds a run's progress. Later events are acknowledged and dropped, since the run needs none.
	MaxRunEvents = 50_000
	// MaxEventText is what is kept of an event's text.
	MaxEventText = 4096
	// MaxRunResult bounds a result, and MaxRunError is what is kept of an error.
	MaxRunResult = 8 * artifact.MiB
	MaxRunError  = 16 << 10
	// MaxOpenRuns bounds one person's runs that are waiting or running, MaxRuns all of them, and MaxRunsSize their bytes.
	MaxOpenRuns = 100
	MaxRuns     = 2000
	MaxRunsSize = 4096 * artifact.MiB
	// MaxLostLeases is how many workers a run may lose before it fails.
	MaxLostLeases = 5
	// DefaultLease is how long a lease lasts without a heartbeat.
	DefaultLease = 30 * time.Second
	// MaxRunWait bounds a call that waits.
	MaxRunWait = 20 * time.Second
)

// RunStatus is where a run stands.
type RunStatus string

// The states of a run. One whose lease has expired is waiting again.
const (
	RunWaiting   RunStatus = "waiting"
	RunRunning   RunStatus = "running"
	RunCompleted RunStatus = "completed"
	RunFailed    RunStatus = "failed"
	RunStopped   RunStatus = "stopped"
)

// Ended reports whether no worker has the run, or will take it.
func (s RunStatus) Ended() bool { return s != RunWaiting && s != RunRunning }

// RunScript is a workflow's source. The server checks the digest, and never parses or runs it.
type RunScript struct {
	Name   string          `json:"name"`
	Source []byte          `json:"source" doc:"In base64."`
	Digest artifact.Digest `json:"digest"`
}

// RunCheckout says where a worker runs a script.
type RunCheckout struct {
	Repo   string `json:"repo" doc:"What git clones, without credentials."`
	Commit string `json:"commit" doc:"The full hash."`
	Folder string `json:"folder,omitempty" doc:"Within the repo, with slashes. Its root if unset."`
}

// RunLimits are what the submitter asks for. 0 leaves one to the worker.
type RunLimits struct {
	Budget      int64 `json:"budget,omitempty"`
	Concurrency int   `json:"concurrency,omitempty"`
	MaxAgents   int   `json:"max_agents,omitempty"`
}

// RunSpec is all that a worker needs besides the journal. It names no agent: that is the worker's choice.
type RunSpec struct {
	RunCheckout
	Script      RunScript       `json:"script"`
	Description string          `json:"description,omitempty"`
	Phases      []string        `json:"phases,omitempty" doc:"The titles that the script declares."`
	Args        json.RawMessage `json:"args,omitempty"`
	Limits      RunLimits       `json:"limits,omitzero"`
	Grant       RunGrant        `json:"grant,omitzero"`
}

// RunGrant says which workflows the submitter agreed that the script may call.
type RunGrant struct {
	All     bool     `json:"all,omitempty"`
	Scripts []string `json:"scripts,omitempty" doc:"Their digests."`
}

// RunOutcome is how a run ended.
type RunOutcome struct {
	Result   json.RawMessage    `json:"result,omitempty"`
	Error    *artifact.Error    `json:"error,omitempty"`
	Calls    int                `json:"calls"`
	Reused   int                `json:"reused"`
	Failed   int                `json:"failed"`
	Dropped  int                `json:"dropped"`
	Tokens   int64              `json:"tokens"`
	Warnings []artifact.Warning `json:"warnings,omitempty"`
}

// Run is a workflow left on the server for its person's workers.
type Run struct {
	RunCheckout
	ID          string          `json:"id"`
	URL         string          `json:"url"`
	OpenURL     string          `json:"open_url,omitempty" doc:"Only from runs.submit: signs a browser in, once, and leads to the run."`
	Name        string          `json:"name"`
	Description string          `json:"description,omitempty"`
	Phases      []string        `json:"phases,omitempty"`
	Digest      artifact.Digest `json:"digest" doc:"Of the script."`
	Status      RunStatus       `json:"status"`
	Stopping    bool            `json:"stopping,omitempty" doc:"A stop was asked for, and the worker has not finished yet."`
	Worker      string          `json:"worker,omitempty" doc:"The last to lease it."`
	Lease       int64           `json:"lease" doc:"The fencing number, which grows with each lease."`
	Lines       int             `json:"lines" doc:"How many the journal has."`
	Events      int             `json:"events" doc:"How many the progress has."`
	Created     time.Time       `json:"created"`
	Ended       time.Time       `json:"ended,omitzero"`
	Outcome     *RunOutcome     `json:"outcome,omitempty" doc:"Once it has ended. A list leaves it out."`
}

// EventLeased is the type of the event that the server adds when a worker,
// named in Text, takes a run. The script starts over there, and so do the numbers of calls.
const EventLeased = "leased"

// RunEvent is one step of a run's progress.
type RunEvent struct {
	Time   time.Time `json:"time"`
	Type   string    `json:"type" doc:"leased, phase, log, warning, started, finished, failed, interrupted or reused."`
	Call   int       `json:"call,omitempty"`
	Phase  string    `json:"phase,omitempty"`
	Label  string    `json:"label,omitempty"`
	Text   string    `json:"text,omitempty"`
	Tokens int64     `json:"tokens,omitempty"`
}

// SubmitRunInput is a new run. Its upload, if any, is a journal to resume from, in whole lines.
type SubmitRunInput struct {
	Upload
	RunSpec
	Key    string `json:"key,omitempty" doc:"Random. A repeated key finds the run that it made."`
	Resume string `json:"resume,omitempty" doc:"An ended run on this server, whose journal the new one starts with. Not with an upload."`
}

// RunInput names a run.
type RunInput struct {
	Run string `json:"run" doc:"The run's id."`
}

// RunID returns the run.
func (in RunInput) RunID() string { return in.Run }

// RunProgressInput asks for the events that follow the first After.
type RunProgressInput struct {
	RunInput
	After  int       `json:"after,omitempty" minimum:"0" doc:"The cursor of the answer before."`
	Status RunStatus `json:"status,omitempty" doc:"The status last seen. Any other ends the wait."`
	WaitMS int       `json:"wait_ms,omitempty" minimum:"0" doc:"How long to wait for news, up to 20 s."`
}

// RunProgress is a run and up to 1,000 events. More follow while Cursor is below Run.Events.
type RunProgress struct {
	Run    Run        `json:"run"`
	Events []RunEvent `json:"events"`
	Cursor int        `json:"cursor"`
}

// LeaseRunInput asks for work.
type LeaseRunInput struct {
	Worker  string `json:"worker" maxLength:"200" doc:"A name to show."`
	LeaseMS int    `json:"lease_ms,omitempty" minimum:"0" maximum:"300000" doc:"How long the lease lasts after each heartbeat or append: 30 s if unset, and at least 100 ms."`
	WaitMS  int    `json:"wait_ms,omitempty" minimum:"0" doc:"How long to wait for a run, up to 20 s."`
}

// LeasedRun is empty if no run was waiting. The worker appends from Run.Lines and Run.Events on.
type LeasedRun struct {
	Run     *Run     `json:"run,omitempty"`
	Spec    *RunSpec `json:"spec,omitempty"`
	LeaseMS int      `json:"lease_ms,omitempty"`
}

// RunLease names the lease that a worker writes under. Once it has expired,
// or been released or replaced, every call with it fails with the code conflict.
type RunLease struct {
	Run   string `json:"run"`
	Lease int64  `json:"lease"`
}

// RunID returns the run.
func (l RunLease) RunID() string { return l.Run }

// AppendRunInput adds events and, as its upload, whole lines of the journal.
// What the server already has at those positions is skipped; a gap is invalid.
type AppendRunInput struct {
	Upload
	RunLease
	LinesAt  int        `json:"lines_at" doc:"How many lines of the journal come before these."`
	EventsAt int        `json:"events_at" doc:"How many events come before these."`
	Events   []RunEvent `json:"events,omitempty"`
}

// RunPulse answers a worker whose lease was renewed.
type RunPulse struct {
	Stop bool `json:"stop" doc:"The run's person wants it stopped: end it, append what is left, and finish."`
}

// FinishRunInput ends a run. It is an Upload with no bytes, so that a result can be large.
type FinishRunInput struct {
	Upload
	RunLease
	Status  RunStatus  `json:"status" doc:"completed, failed or stopped."`
	Outcome RunOutcome `json:"outcome"`
}

// The operations on runs. Each reaches only the caller's own.
var (
	SubmitRun = declare[SubmitRunInput, Run](Spec{
		Name: "runs.submit", Summary: "Leave a workflow for one of your workers.", Write: true, Execute: true, Audit: true,
	})
	ListRuns       = declare[Paging, List[Run]](Spec{Name: "runs.list", Summary: "List your runs, newest first."})
	GetRun         = declare[RunInput, Run](Spec{Name: "runs.get", Summary: "Get a run, with its outcome."})
	GetRunSpec     = declare[RunInput, RunSpec](Spec{Name: "runs.spec", Summary: "Get a run's script and args."})
	GetRunProgress = declare[RunProgressInput, RunProgress](Spec{Name: "runs.progress", Summary: "Read a run's events after a cursor, or wait for them."})
	GetRunJournal  = declare[RunInput, Download](Spec{Name: "runs.journal", Summary: "Download a run's journal."})
	StopRun        = declare[RunInput, Run](Spec{Name: "runs.stop", Summary: "Stop a run: at once if it is waiting, else at its worker's next heartbeat.", Write: true})
	ResumeRun      = declare[RunInput, Run](Spec{
		Name: "runs.resume", Summary: "Have an ended run wait for a worker again, with its journal.", Write: true, Execute: true, Audit: true,
	})
	DeleteRun = declare[RunInput, None](Spec{Name: "runs.delete", Summary: "Delete a run that no worker holds.", Write: true, Destructive: true})

	LeaseRun     = declare[LeaseRunInput, LeasedRun](Spec{Name: "runs.lease", Summary: "Take your oldest waiting run, or wait for one.", Write: true, Worker: true})
	HeartbeatRun = declare[RunLease, RunPulse](Spec{Name: "runs.heartbeat", Summary: "Renew a lease, and learn of a stop.", Write: true, Worker: true})
	AppendRun    = declare[AppendRunInput, RunPulse](Spec{Name: "runs.append", Summary: "Add to a leased run's journal and progress, and renew the lease.", Write: true, Worker: true})
	ReleaseRun   = declare[RunLease, None](Spec{Name: "runs.release", Summary: "Give a leased run back, for another worker.", Write: true, Worker: true})
	FinishRun    = declare[FinishRunInput, Run](Spec{Name: "runs.finish", Summary: "End a leased run. It is safe to repeat.", Write: true, Worker: true})
)
