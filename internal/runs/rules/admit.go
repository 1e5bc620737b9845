package rules

import (
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/artifact/scope"
)

// Launch is a request to start a run. It has one of Target, Name, File and Script.
type Launch struct {
	// Target is a command line's FILE|NAME. With "-", the script is read from Script.
	Target string
	Name   string
	File   string
	// Script is read only once the gates before it have passed.
	Script io.Reader

	Resume string
	Remote bool
	// Overrides names the settings that the launch replaces for its run, such as the agent.
	Overrides []string
	// Scope is set for an agent's launch, and holds the files that it names.
	Scope *scope.Scope

	// Running reports whether the run to resume is still going.
	Running func(ctx context.Context, id string) (bool, error)
	// Yes answers the question in advance, for nested workflows too. It lifts no deny.
	Yes bool
	// Ask shows the scripts, the launched one first, and returns nil if the person agrees. Nil means that nobody can be asked.
	Ask func(ctx context.Context, scripts []*Workflow) error
}

// Admitted is a workflow that has passed the gates.
type Admitted struct {
	*Workflow
	// Grant goes with the run, for Nested.
	Grant Grant
}

// Admit holds a launch to the gates, in order, and returns the very script that passed them.
func (r *Rules) Admit(ctx context.Context, l Launch) (*Admitted, error) {
	if err := r.enabled(); err != nil {
		return nil, err
	}
	switch {
	case l.Target == "" || l.Target == "-":
	case isPath(l.Target) || r.isBareFile(l.Target):
		l.File, l.Script = l.Target, nil
	default:
		l.Name, l.Script = l.Target, nil
	}
	if err := r.namedOnly(l); err != nil {
		return nil, err
	}
	w, err := r.open(l)
	if err != nil {
		return nil, err
	}
	if err := cmp.Or(resumable(ctx, l), r.checkOriginal(w)); err != nil {
		return nil, err
	}
	grant, err := r.consent(ctx, l, w)
	if err != nil {
		return nil, err
	}
	return &Admitted{Workflow: w, Grant: grant}, nil
}

func isPath(target string) bool { return isScript(target) || strings.ContainsAny(target, `/\`) }

// isBareFile reports whether a word that names no workflow names a file.
func (r *Rules) isBareFile(word string) bool {
	if info, err := os.Stat(filepath.Join(r.dir, word)); err != nil || info.IsDir() {
		return false
	}
	_, err := r.Find(word)
	return artifact.Is(err, artifact.CodeNotFound)
}

func (r *Rules) enabled() error {
	for _, in := range r.restrictions {
		if in.Disabled {
			return artifact.Errorf(artifact.CodeForbidden, "workflows are disabled by %s", in.by).WithHint("Nothing runs until that is changed.")
		}
	}
	return nil
}

func (r *Rules) namedOnly(l Launch) error {
	var extra string
	switch {
	case l.File != "":
		extra = "a script's file"
	case l.Script != nil:
		extra = "a script's text"
	case l.Resume != "":
		extra = "a run to resume"
	case l.Remote:
		extra = "a remote run"
	case len(l.Overrides) > 0:
		extra = strings.Join(l.Overrides, " and ")
	}
	for _, in := range r.restrictions {
		if in.NamedOnly && extra != "" {
			return artifact.Errorf(artifact.CodeForbidden, "named-only mode, set by %s, refuses %s", in.by, extra).
				WithHint("Give a workflow's name and its args, and nothing else. The agent and the limits come from the settings.")
		}
	}
	return nil
}

func (r *Rules) open(l Launch) (*Workflow, error) {
	switch {
	case l.Name != "" && l.File == "" && l.Script == nil:
		return r.find(l.Name, l.Scope)
	case l.Name == "" && l.File != "" && l.Script == nil:
		return r.openFile(l.File, l.Scope)
	case l.Name == "" && l.File == "" && l.Script != nil:
		return Source{origin: Inline}.parse("script", "", func() ([]byte, error) { return readAll(l.Script) }).valid()
	}
	return nil, artifact.Errorf(artifact.CodeUsage, "a run needs exactly one of a name, a file and a script")
}

func (r *Rules) openFile(given string, files *scope.Scope) (*Workflow, error) {
	// Joining would hide a network path.
	if err := files.Local(given); err != nil {
		return nil, err
	}
	file := given
	if !filepath.IsAbs(file) {
		file = filepath.Join(r.dir, file)
	}
	w, err := Source{origin: File}.parse(given, file, func() ([]byte, error) { return readWithin(files, file) }).valid()
	if errors.Is(err, fs.ErrNotExist) {
		return nil, artifact.Errorf(artifact.CodeNotFound, "there is no file %s", given).WithHint("Give a script's path, or a workflow's name with no extension.")
	}
	return w, err
}

func resumable(ctx context.Context, l Launch) error {
	if l.Resume == "" || l.Running == nil {
		return nil
	}
	running, err := l.Running(ctx, l.Resume)
	if err == nil && running {
		return artifact.Errorf(artifact.CodeConflict, "%s is still running, so it cannot be resumed", l.Resume).WithHint("Wait for it to end, or stop it first.")
	}
	return err
}
