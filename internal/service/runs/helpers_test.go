package runs_test

import (
	"io"
	"testing"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/client"
	"github.com/offprint-dev/offprint/internal/testserver"
)

// caller is someone with a credential, in a test.
type caller struct {
	*testing.T
	client *client.Client
}

func (c caller) check(err error) {
	c.Helper()
	if err != nil {
		c.Fatal(err)
	}
}

func must[In, Out any](c caller, op api.Op[In, Out], in In) Out {
	c.Helper()
	return testserver.Call(c, c.client, op, in)
}

func refused[In, Out any](c caller, code artifact.Code, op api.Op[In, Out], in In) {
	c.Helper()
	if _, err := client.Call(c.Context(), c.client, op, in); !artifact.Is(err, code) {
		c.Errorf("%s gave %v, not %s", op.Name, err, code)
	}
}

func want[T comparable](c caller, got, wanted T) {
	c.Helper()
	if got != wanted {
		c.Errorf("got %v, want %v", got, wanted)
	}
}

func (c caller) submit(journal string) api.RunInput {
	c.Helper()
	return api.RunInput{Run: must(c, api.SubmitRun, testserver.RunInput("report", journal)).ID}
}

// lease waits for a run, and holds it for ms or, with 0, the usual time.
func (c caller) lease(ms int) api.RunLease {
	c.Helper()
	run := must(c, api.LeaseRun, api.LeaseRunInput{Worker: "build-1", LeaseMS: ms, WaitMS: 20_000}).Run
	if run == nil {
		c.Fatal("no run came")
	}
	return api.RunLease{Run: run.ID, Lease: run.Lease}
}

// await waits for a run to leave a status.
func (c caller) await(in api.RunInput, leaving api.RunStatus) api.Run {
	c.Helper()
	after := must(c, api.GetRun, in).Events
	return must(c, api.GetRunProgress, api.RunProgressInput{RunInput: in, After: after, Status: leaving, WaitMS: 20_000}).Run
}

func (c caller) journal(in api.RunInput) string {
	c.Helper()
	body := must(c, api.GetRunJournal, in).Body
	defer body.Close()
	text, err := io.ReadAll(body)
	c.check(err)
	return string(text)
}

func lines(lease api.RunLease, at int, text string) api.AppendRunInput {
	return api.AppendRunInput{RunLease: lease, LinesAt: at, Upload: testserver.Lines(text)}
}
