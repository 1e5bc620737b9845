package pipeline

import (
	"cmp"
	"encoding/json"
	"os"
	"strings"

	"github.com/offprint-dev/offprint/api"
)

// source says where a sync comes from. named is the user's word for the branch.
func (c checkout) source(named, defaultBranch string, getenv func(string) string) api.Source {
	s := api.Source{Commit: c.commit, Branch: cmp.Or(strings.TrimPrefix(named, "refs/heads/"), c.branch)}
	if named == "" && c.commit != "" {
		// A pull request is never the default branch, though a fork's may have its name.
		if from := ciPullRequest(getenv); from != "" && (s.Branch == "" || s.Branch == from) {
			s.Branch = from
			return s
		}
		s.Branch = cmp.Or(s.Branch, ciBranch(getenv))
	}
	s.Default = s.Branch == defaultBranch
	return s
}

// ciPullRequest is the branch of the pull request that CI is building, if it is.
func ciPullRequest(getenv func(string) string) string {
	for _, names := range [][2]string{
		{"GITHUB_HEAD_REF", "GITHUB_HEAD_REF"},
		{"CI_MERGE_REQUEST_SOURCE_BRANCH_NAME", "CI_MERGE_REQUEST_SOURCE_BRANCH_NAME"},
		{"SYSTEM_PULLREQUEST_SOURCEBRANCH", "SYSTEM_PULLREQUEST_SOURCEBRANCH"},
		{"CHANGE_BRANCH", "CHANGE_BRANCH"},
		{"TRAVIS_PULL_REQUEST_BRANCH", "TRAVIS_PULL_REQUEST_BRANCH"},
		{"BUILDKITE_PULL_REQUEST", "BUILDKITE_BRANCH"},
		{"BITBUCKET_PR_ID", "BITBUCKET_BRANCH"},
	} {
		if request := getenv(names[0]); request != "" && request != "false" {
			return strings.TrimPrefix(getenv(names[1]), "refs/heads/")
		}
	}
	return ""
}

// ciBranch is the branch whose commit CI checked out with a detached head.
func ciBranch(getenv func(string) string) string {
	for _, name := range []string{"GITHUB_REF", "BUILD_SOURCEBRANCH"} {
		if ref := getenv(name); ref != "" {
			return strings.TrimPrefix(ref, "refs/heads/")
		}
	}
	for _, name := range []string{"GITHUB_REF_NAME", "CI_COMMIT_BRANCH", "CIRCLE_BRANCH", "BUILDKITE_BRANCH", "BITBUCKET_BRANCH", "TRAVIS_BRANCH", "BRANCH_NAME"} {
		if branch := getenv(name); branch != "" {
			return branch
		}
	}
	return strings.TrimPrefix(getenv("GIT_BRANCH"), "origin/")
}

func ciDefaultBranch(getenv func(string) string) string {
	var event struct {
		Repository struct {
			DefaultBranch string `json:"default_branch"`
		}
	}
	if data, err := os.ReadFile(getenv("GITHUB_EVENT_PATH")); err == nil {
		_ = json.Unmarshal(data, &event) // an event without it names no branch
	}
	return cmp.Or(event.Repository.DefaultBranch, getenv("CI_DEFAULT_BRANCH"), getenv("BUILDKITE_PIPELINE_DEFAULT_BRANCH"))
}
