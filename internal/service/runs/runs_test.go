package runs_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/client"
	"github.com/offprint-dev/offprint/internal/testserver"
)

func TestWhoMaySendWork(t *testing.T) {
	t.Parallel()
	s := testserver.Start(t)
	me := caller{t, s.Client}
	run := me.submit("private\n")

	other, _ := s.User(t, "other")
	stranger, resuming := caller{t, other}, testserver.RunInput("a", "")
	want(me, must(stranger, api.LeaseRun, api.LeaseRunInput{}).Run, nil)
	want(me, len(must(stranger, api.ListRuns, api.Paging{}).Items), 0)
	must(me, api.StopRun, run)
	resuming.Resume = run.Run
	refused(stranger, artifact.CodeNotFound, api.SubmitRun, resuming)

	with := func(in api.CreateTokenInput) caller {
		c, err := client.New(s.URL, must(me, api.CreateToken, in).Token)
		me.check(err)
		return caller{t, c}
	}
	reader, writer := with(api.CreateTokenInput{Scope: artifact.ScopeRead}), with(api.CreateTokenInput{Scope: artifact.ScopeWrite})
	agent := with(api.CreateTokenInput{Agent: true})
	for _, c := range []caller{reader, writer, agent} {
		refused(c, artifact.CodeForbidden, api.SubmitRun, testserver.RunInput("a", ""))
		refused(c, artifact.CodeForbidden, api.ResumeRun, run)
		must(c, api.GetRun, run)
	}
	must(me, api.ResumeRun, run)
	refused(reader, artifact.CodeForbidden, api.LeaseRun, api.LeaseRunInput{})
	refused(agent, artifact.CodeForbidden, api.LeaseRun, api.LeaseRunInput{})
	lease := writer.lease(0)
	want(me, lease.Run, run.Run)

	// Any reader can learn the lease's number.
	refused(agent, artifact.CodeForbidden, api.AppendRun, lines(lease, 1, "forged\n"))
	refused(agent, artifact.CodeForbidden, api.HeartbeatRun, lease)
	refused(agent, artifact.CodeForbidden, api.ReleaseRun, lease)
	refused(agent, artifact.CodeForbidden, api.FinishRun, api.FinishRunInput{RunLease: lease, Status: api.RunCompleted})
	want(me, me.journal(run), "private\n")
}

func TestBadInputAndLimits(t *testing.T) {
	t.Parallel()
	c := caller{t, testserver.Start(t).Client}
	edited := func(edit func(*api.SubmitRunInput)) api.SubmitRunInput {
		in := testserver.RunInput("a", "")
		edit(&in)
		return in
	}
	repo := func(url string) api.SubmitRunInput { return edited(func(in *api.SubmitRunInput) { in.Repo = url }) }
	for _, in := range []api.SubmitRunInput{
		repo(""), repo("--help"), repo("helper::address"), repo("a\nb"), repo("https://token@git.invalid/a"), repo("ssh://a:b@git.invalid/a"),
		edited(func(in *api.SubmitRunInput) { in.Commit = "main" }),
		edited(func(in *api.SubmitRunInput) { in.Folder = "../a" }),
		edited(func(in *api.SubmitRunInput) { in.Script.Source = []byte("other") }),
		edited(func(in *api.SubmitRunInput) { in.Limits.Budget = -1 }),
		testserver.RunInput("a", "torn"),
	} {
		refused(c, artifact.CodeInvalid, api.SubmitRun, in)
	}
	refused(c, artifact.CodeNotFound, api.GetRun, api.RunInput{Run: "wf_\x00"})
	refused(c, artifact.CodeLimit, api.SubmitRun, testserver.RunInput("a", strings.Repeat("\n", api.MaxRunLines+1)))

	good := []string{"git@git.invalid:a/b.git", "ssh://git@git.invalid/a", "https://[::1]/a", "file:///my repo", `C:\repo`}
	for i := range api.MaxOpenRuns {
		must(c, api.SubmitRun, repo(good[i%len(good)]))
	}
	refused(c, artifact.CodeLimit, api.SubmitRun, repo("/a"))
	lease := c.lease(0)
	must(c, api.AppendRun, api.AppendRunInput{RunLease: lease, EventsAt: 1, Events: []api.RunEvent{{Text: strings.Repeat("☃", api.MaxEventText)}}})
	progress := must(c, api.GetRunProgress, api.RunProgressInput{RunInput: api.RunInput{Run: lease.Run}})
	want(c, progress.Events[1].Text, strings.Repeat("☃", api.MaxEventText/3)+"…")
	refused(c, artifact.CodeInvalid, api.FinishRun, api.FinishRunInput{RunLease: lease, Status: api.RunWaiting})
	must(c, api.FinishRun, api.FinishRunInput{RunLease: lease, Status: api.RunCompleted, Outcome: api.RunOutcome{Result: json.RawMessage("1")}})
	must(c, api.SubmitRun, repo("/a"))
}
