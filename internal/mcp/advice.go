package mcp

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/offprint-dev/offprint/artifact"
)

// Advise rewords advice that was written for the command line, so that it names tools and their arguments.
func Advise(text string) string {
	text = flagWords().Replace(text)
	return commandPattern().ReplaceAllStringFunc(text, func(found string) string {
		match := commandPattern().FindStringSubmatch(found)
		call, ok := toolFor(match[2])
		if !ok {
			return found
		}
		return map[string]string{"Run ": "Call ", "run ": "call "}[match[1]] + call
	})
}

// Advised returns a failure with its hint reworded. A command that is left has no tool, and the hint says so.
func Advised(err error) *artifact.Error {
	e := *artifact.AsError(err)
	e.Hint = Advise(e.Hint)
	if commandPattern().MatchString(e.Hint) && !strings.Contains(e.Hint, "person") {
		e.Hint += " No tool runs that command, so tell the person."
	}
	return &e
}

var commandPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile("([Rr]un )?`((?:publisher|designsync) [^`]+)`")
})

// flagWords has each flag with the words before it, so that a file's name is not taken for one.
var flagWords = sync.OnceValue(func() *strings.Replacer {
	return strings.NewReplacer(
		", or leave it out with --exclude", "",
		"Leave some out with --exclude, or publish", "Publish",
		"Leave it out with --exclude, or give it a source with --file", "Give it a source with `files`",
		"; add --dotfiles to write it", "",
		"publish with --vendor to include a copy", "save a copy beside the page, and refer to that",
		", or add --new to publish these files as a page", "",
		", or publish with --new", "",
		"with --everyone", "with `everyone`",
		"with --file", "with `files`",
		"if --file", "if `files`",
		"under --root", "under `root`",
		"--base takes", "`base` takes",
		"Add --url or --name", "Give `url`",
		"with --package", "with `package`",
		"or --skip-broken", "or `skip_broken`",
	)
})

// toolFor words a command line as a call, if a tool does the same.
func toolFor(line string) (call string, ok bool) {
	words := strings.Fields(strings.TrimSuffix(line, " --json"))
	// A word in capitals stands for any value, which the call gives in the same place.
	for _, pair := range [][2]string{
		{"publisher list", "`list`"},
		{"publisher check", "`check`"},
		{"publisher pull", "`pull`"},
		{"publisher pull REF DIR", "`pull` with url REF and dir DIR"},
		{"publisher share REF", "`share` with only url"},
		{"publisher comments REF", "`comments`"},
		{"publisher decisions REF", "`read_decisions`"},
		{"publisher db list", "`read_db`"},
		{"publisher asset list REF", "`list_assets`"},
		{"publisher asset delete", "`delete_asset`"},
		{"publisher workflow run --resume", "`workflow_run` and `resume`"},
		{"publisher workflow run --resume RUN", "`workflow_run` with resume RUN"},
		{"publisher workflow run FILE --resume RUN", "`workflow_run` with file_path and resume RUN"},
		{"publisher workflow stop RUN", "`workflow_status` with stop and run_id RUN"},
		{"designsync sync", "`design_sync`"},
		{"designsync check", "`design_check`"},
	} {
		var values []string
		if slices.EqualFunc(strings.Fields(pair[0]), words, func(want, word string) bool {
			if want != strings.ToUpper(want) {
				return want == word
			}
			values = append(values, want, word)
			return true
		}) {
			return strings.NewReplacer(values...).Replace(pair[1]), true
		}
	}
	return "", false
}
