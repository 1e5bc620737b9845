package service_test

import (
	"testing"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/internal/testserver"
)

func TestOnlyItsOwnerReachesAnArtifactByName(t *testing.T) {
	s := testserver.Start(t)
	other, _ := s.User(t, "other")
	publish := func(name string) string {
		in := testserver.Input("a.md", map[string]string{"a.md": name})
		in.Name = name
		return testserver.Call(t, s.Client, api.Publish, in).ID
	}
	id := publish("docs/site")
	s.Share(t, id, "other", artifact.RoleEditor)

	comment := api.AddCommentInput{Target: api.Target{Artifact: "docs/site"}, Text: "By name"}
	testserver.Call(t, s.Client, api.AddComment, comment)
	testserver.Refused(t, artifact.CodeNotFound, other, api.AddComment, comment)
	if list := testserver.Call(t, other, api.ListThreads, api.ListThreadsInput{Target: api.Target{Artifact: id}}); len(list.Items) != 1 {
		t.Errorf("it has %d threads", len(list.Items))
	}

	// Clients learn from this refusal that sixteen letters are no id.
	publish("quarterlyreports")
	testserver.Refused(t, artifact.CodeNotFound, s.Client, api.GetArtifact, api.VersionInput{Target: api.Target{Artifact: "quarterlyreports"}})
}
