package pipeline

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/offprint-dev/offprint/api"
)

func TestWhichBranchThisIs(t *testing.T) {
	type env = map[string]string
	for name, c := range map[string]struct {
		git                         checkout
		named, configured, recorded string
		env                         env
		want                        api.Source
	}{
		"main before master":   {git: checkout{branch: "master", branches: []string{"master", "main"}}, want: api.Source{Branch: "master"}},
		"origin's head":        {git: checkout{branch: "dev", originHead: "dev", branches: []string{"main"}}, want: api.Source{Branch: "dev", Default: true}},
		"the config's":         {git: checkout{branch: "dev", originHead: "dev"}, configured: "next", want: api.Source{Branch: "dev"}},
		"a clone of a clone":   {git: checkout{branch: "fix", originHead: "fix", branches: []string{"main"}}, recorded: "main", want: api.Source{Branch: "fix"}},
		"a renamed default":    {git: checkout{branch: "main", originHead: "main"}, recorded: "master", want: api.Source{Branch: "main", Default: true}},
		"detached":             {},
		"named":                {git: checkout{branch: "fix"}, named: "main", want: api.Source{Branch: "main", Default: true}},
		"GitLab":               {env: env{"CI_COMMIT_BRANCH": "dev", "CI_DEFAULT_BRANCH": "dev"}, want: api.Source{Branch: "dev", Default: true}},
		"a tag":                {env: env{"GITHUB_REF": "refs/tags/main", "GITHUB_REF_NAME": "main"}, want: api.Source{Branch: "refs/tags/main"}},
		"a fork's main":        {git: checkout{branch: "main"}, env: env{"GITHUB_HEAD_REF": "main"}, want: api.Source{Branch: "main"}},
		"no pull request":      {env: env{"BUILDKITE_PULL_REQUEST": "false", "BUILDKITE_BRANCH": "main"}, want: api.Source{Branch: "main", Default: true}},
		"another repo's build": {git: checkout{branch: "main"}, env: env{"GITHUB_HEAD_REF": "fix"}, want: api.Source{Branch: "main", Default: true}},
	} {
		c.git.commit, c.want.Commit = "abc", "abc"
		getenv := func(name string) string { return c.env[name] }
		if got := c.git.source(c.named, c.git.defaultBranch(c.configured, c.recorded, getenv), getenv); got != c.want {
			t.Errorf("%s: %+v", name, got)
		}
	}
}

func TestARepoThatGitCannotReadIsNotOutsideGit(t *testing.T) {
	dir := t.TempDir()
	if out, err := exec.CommandContext(t.Context(), "git", "init", dir).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	if c, err := readCheckout(t.Context(), dir); err != nil || c.commit != "" {
		t.Errorf("before the first commit: %+v, %v", c, err)
	}
	if err := os.WriteFile(filepath.Join(dir, ".git", "config"), []byte("["), 0o600); err != nil {
		t.Fatal(err)
	}
	if _, err := readCheckout(t.Context(), dir); err == nil {
		t.Error("a damaged repo passed for none")
	}
}
