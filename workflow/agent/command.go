package agent

import (
	"context"
	"errors"
	"os/exec"
	"strconv"
	"strings"
	"time"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/internal/child"
	"github.com/offprint-dev/offprint/workflow"
)

const (
	// exitTryLater is EX_TEMPFAIL of sysexits.h.
	exitTryLater = 75
	// maxVariable is within every system's limit on one environment variable.
	maxVariable = 32000
	// maxComplaint is the most output that is taken for a failed command's reason rather than for part of an answer.
	maxComplaint = 500
)

func newCommand(line string, crew *child.Crew, timeout time.Duration) (provider, error) {
	words, err := resolve(line)
	if err != nil {
		return nil, err
	}
	return func(ctx context.Context, r workflow.Request, dir string) (workflow.Answer, error) {
		out, err := crew.Output(ctx, child.Job{Words: words, Dir: dir, Env: variables(r), Input: []byte(r.Prompt), Timeout: timeout, MaxOutput: maxAnswer})
		out, _, _ = transform.Bytes(unicode.BOMOverride(transform.Nop), out) // bad bytes are replaced, not refused
		// The journal holds only valid text, and a resumed call must give what the first one gave.
		text := strings.ToValidUTF8(strings.TrimRight(string(out), "\r\n"), "\uFFFD")
		exit, failed := errors.AsType[*exec.ExitError](err)
		switch {
		case err == nil:
			return workflow.Answer{Text: text}, nil
		case !failed:
			return workflow.Answer{}, err
		case text != "" && len(text) <= maxComplaint:
			err = artifact.Errorf(artifact.CodeFailed, "%w, and printing %q", err, text)
		}
		if exit.ExitCode() == exitTryLater {
			return workflow.Answer{}, limited(err, 0)
		}
		return workflow.Answer{}, byWords(err)
	}, nil
}

// variables describe the call to a program. What an environment cannot hold is left out.
func variables(r workflow.Request) []string {
	env := []string{"OFFPRINT_AGENT=1"}
	for _, v := range [][2]string{
		{"CALL", strconv.Itoa(r.Call)}, {"ATTEMPT", strconv.Itoa(r.Attempt)}, {"LABEL", r.Label}, {"PHASE", r.Phase},
		{"MODEL", r.Model}, {"EFFORT", r.Effort}, {"TYPE", r.AgentType}, {"SCHEMA", string(r.Schema)},
	} {
		if v[1] != "" && len(v[1]) <= maxVariable && !strings.Contains(v[1], "\x00") {
			env = append(env, "OFFPRINT_AGENT_"+v[0]+"="+v[1])
		}
	}
	return env
}
