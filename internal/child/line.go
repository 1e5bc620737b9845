package child

import (
	"errors"
	"os/exec"
	"runtime"
	"strings"

	"github.com/google/shlex"

	"github.com/offprint-dev/offprint/artifact"
)

// Split turns a command line into at least one word, with a shell's quoting and none of its expansions.
func Split(line string) ([]string, error) {
	if runtime.GOOS == "windows" {
		line = strings.ReplaceAll(line, `\`, `\\`) // it separates folders there
	}
	words, err := shlex.Split(line)
	if err == nil && len(words) == 0 {
		err = errors.New("it is empty")
	}
	return words, err
}

// Command splits a line that is about to be run, and checks that its program is there.
func Command(line string) ([]string, error) {
	words, err := Split(line)
	if err == nil {
		_, err = exec.LookPath(words[0])
	}
	if err != nil {
		return nil, artifact.Usagef("cannot run the command %.200q: %w", line, err).
			WithHint("Give a program and its arguments; a script in this folder is ./NAME. There is no shell; for one, write \"sh -c '...'\".")
	}
	return words, nil
}

// Join makes a line that Split turns into words.
func Join(words []string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		if runtime.GOOS != "windows" {
			word = strings.ReplaceAll(word, `\`, `\\`)
		}
		quoted[i] = `"` + strings.ReplaceAll(word, `"`, `"'"'"`) + `"`
	}
	return strings.Join(quoted, " ")
}
