package service_test

import (
	"testing"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/client"
	"github.com/offprint-dev/offprint/internal/testserver"
)

func TestOnlyItsOwnerReachesAnArtifactByName(t *testing.T) {
	s := testserver.Start(t)
	other, _ := s.User(t, "other")
	for _, name := range []string{"docs/site", "quarterlyreports"} { // the second looks like an id
		in := testserver.Input("a.md", map[string]string{"a.md": name})
		in.Name = name
		id := testserver.Call(t, s.Client, api.Publish, in).ID
		s.Share(t, id, "other", artifact.RoleEditor)

		comment := api.AddCommentInput{Target: api.Target{Artifact: name}, Text: "By name"}
		testserver.Call(t, s.Client, api.AddComment, comment)
		if _, err := client.Call(t.Context(), other, api.AddComment, comment); !artifact.Is(err, artifact.CodeNotFound) {
			t.Errorf("another user's call of %s: %v", name, err)
		}
		if list := testserver.Call(t, other, api.ListThreads, api.ListThreadsInput{Target: api.Target{Artifact: id}}); len(list.Items) != 1 {
			t.Errorf("%s has %d threads", name, len(list.Items))
		}
	}
}
