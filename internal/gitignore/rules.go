package gitignore

import (
	"cmp"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/offprint-dev/offprint/artifact/pin"
)

// rules stands in for git. It cannot see the index, so it errs towards leaving a tracked file out.
type rules struct {
	repo     string
	byFolder map[string][]rule // those of the folder and all above it, the weakest first
}

type rule struct {
	folder, pattern     string
	negated, folderOnly bool
}

func readRules(repo string) *rules {
	home, _ := os.UserHomeDir()
	global := filepath.Join(cmp.Or(os.Getenv("XDG_CONFIG_HOME"), filepath.Join(home, ".config")), "git", "ignore")
	return &rules{repo, map[string][]rule{".": slices.Concat(
		parse(global, "."), parse(filepath.Join(repo, ".git", "info", "exclude"), "."), parse(filepath.Join(repo, ".gitignore"), "."),
	)}}
}

func (r *rules) under(folder string) matcher {
	prefix, _ := pin.Under(r.repo, folder)
	return func(rel string, isDir bool) bool { return r.ignores(path.Join(prefix, rel), isDir) }
}

func (r *rules) ignores(rel string, isDir bool) bool {
	folder := path.Dir(rel)
	if folder != "." && r.ignores(folder, true) {
		return true
	}
	for _, rule := range slices.Backward(r.in(folder)) {
		if (isDir || !rule.folderOnly) && doublestar.MatchUnvalidated(rule.pattern, strings.TrimPrefix(rel, rule.folder+"/")) {
			return !rule.negated
		}
	}
	return false
}

func (r *rules) in(folder string) []rule {
	if _, ok := r.byFolder[folder]; !ok {
		r.byFolder[folder] = slices.Concat(r.in(path.Dir(folder)), parse(filepath.Join(r.repo, folder, ".gitignore"), folder))
	}
	return r.byFolder[folder]
}

func parse(file, folder string) (all []rule) {
	if info, err := os.Stat(file); err != nil || !info.Mode().IsRegular() {
		return nil
	}
	data, _ := os.ReadFile(file) // git, too, passes over an ignore file that it cannot read
	for line := range strings.Lines(strings.TrimPrefix(string(data), "\ufeff")) {
		if line = strings.TrimRight(line, " \r\n"); line == "" || line[0] == '#' {
			continue
		}
		if strings.HasSuffix(line, `\`) {
			line += " " // the space was escaped
		}
		r := rule{folder: folder}
		line, r.negated = strings.CutPrefix(line, "!")
		line, r.folderOnly = strings.CutSuffix(line, "/")
		if !strings.Contains(line, "/") {
			line = "**/" + line
		}
		if strings.HasSuffix(line, "/**") {
			line += "/*" // what is inside, and not the folder
		}
		r.pattern = strings.NewReplacer("{", `\{`, "}", `\}`).Replace(strings.TrimPrefix(line, "/"))
		all = append(all, r)
	}
	return all
}
