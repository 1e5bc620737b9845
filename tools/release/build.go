package main

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/offprint-dev/offprint/internal/npmtool"
)

const (
	commands      = "./cmd/..."
	versionSymbol = "github.com/offprint-dev/offprint/internal/cli.release"
)

// payload is what every format of one target holds.
type payload struct {
	program []file // the commands, and the npm tools where they look for them
	docs    []file // the manual and the licences
}

func (t target) env() []string {
	return []string{"GOOS=" + t.os, "GOARCH=" + t.arch, "CGO_ENABLED=0"}
}

// build compiles the commands into work, and gathers what goes with them.
func (r *release) build(ctx context.Context, t target, work string) (payload, error) {
	bin := filepath.Join(work, t.os+"-"+t.arch)
	p, err := r.companions(ctx, t)
	if err != nil {
		return p, err
	}
	_, err = r.output(ctx, t.env(), "go", "build", "-trimpath", "-buildvcs=false",
		"-ldflags=-s -w -X "+versionSymbol+"=v"+r.version, "-o", bin+string(filepath.Separator), commands)
	if err != nil {
		return p, err
	}
	binaries, err := tree(bin)
	if err != nil {
		return p, err
	}
	p.program = append(binaries, p.program...)
	if t != (target{runtime.GOOS, runtime.GOARCH}) {
		return p, nil
	}
	// The linker ignores a symbol that it does not know.
	said, err := r.output(ctx, nil, binaries[0].source, "--version")
	if err == nil && !strings.Contains(said, " v"+r.version+" ") {
		err = fmt.Errorf("%s did not set the version: --version says %q", versionSymbol, said)
	}
	return p, err
}

// companions is the payload without the commands.
func (r *release) companions(ctx context.Context, t target) (p payload, err error) {
	manual, err := tree(filepath.Join(r.root, "docs"))
	if err != nil {
		return p, err
	}
	p.docs = under("docs", manual)
	for _, name := range []string{"README.md", "CHANGELOG.md", "LICENSE", "examples/nginx.conf"} {
		p.docs = append(p.docs, file{name, filepath.Join(r.root, name), plain})
	}
	for _, tool := range npmtool.All(t.os, t.arch) {
		dir, err := tool.Dir(ctx)
		if err != nil {
			return p, err
		}
		files, err := tree(dir)
		if err != nil {
			return p, err
		}
		files = slices.DeleteFunc(files, isSpare)
		p.program = append(p.program, under(filepath.ToSlash(tool.Folder()), files)...)
		licences, err := toolLicences(tool, dir)
		if err != nil {
			return p, err
		}
		p.docs = append(p.docs, under("licenses/npm/"+tool.Package, licences)...)
	}
	licences, err := r.goLicences(ctx, t)
	p.docs = append(p.docs, under("licenses/go", licences)...)
	return p, err
}

// isSpare picks most of the tools' bulk, which no page asks for: source maps, MathJax's readable copy,
// RequireJS's optimiser, and fonts that MathJax also has as WOFF.
func isSpare(f file) bool {
	return strings.HasPrefix(f.name, "unpacked/") || f.name == "bin/r.js" || slices.Contains([]string{".map", ".eot", ".otf"}, filepath.Ext(f.name))
}

// output runs a program in the repository's root, with env added to its environment.
func (r *release) output(ctx context.Context, env []string, program string, args ...string) (string, error) {
	cmd := exec.CommandContext(ctx, program, args...)
	var stderr bytes.Buffer
	cmd.Dir, cmd.Env, cmd.Stderr = r.root, append(os.Environ(), env...), &stderr
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("%s %s: %w\n%s", program, args[0], err, &stderr)
	}
	return string(out), nil
}
