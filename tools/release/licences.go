package main

import (
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/offprint-dev/offprint/internal/npmtool"
)

var licenceName = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)(^|[-_.])(licen[cs]es?|copying|copyright|notices?|patents|unlicense)($|[-_.])`)
})

// licencesIn lists the licences and notices that are directly in dir.
func licencesIn(dir string) (files []file, err error) {
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		if name := entry.Name(); !entry.IsDir() && path.Ext(name) != ".go" && licenceName().MatchString(name) {
			files = append(files, file{name, filepath.Join(dir, name), plain})
		}
	}
	return files, err
}

func requireLicences(what, dir string) ([]file, error) {
	files, err := licencesIn(dir)
	if err == nil && files == nil {
		err = fmt.Errorf("%s has no licence in %s, so it cannot be shipped", what, dir)
	}
	return files, err
}

func toolLicences(tool npmtool.Tool, dir string) ([]file, error) {
	if tool == npmtool.RequireJS() { // its one notice is the head of its script
		return []file{{"require.js", filepath.Join(dir, "require.js"), plain}}, nil
	}
	return requireLicences(tool.Package, dir)
}

// goLicences lists the licences of Go and of each module that is linked for a target, under their import paths.
func (r *release) goLicences(ctx context.Context, t target) ([]file, error) {
	listed, err := r.output(ctx, t.env(), "go", "list", "-deps", "-buildvcs=false", "-f",
		"{{if .Standard}}std\tstd\t{{.Root}}{{else if not .Module.Main}}{{.ImportPath}}\t{{.Module.Path}}\t{{.Module.Dir}}{{end}}", commands)
	if err != nil {
		return nil, err
	}
	var all []file
	seen := map[string]bool{}
	for line := range strings.Lines(listed) {
		fields := strings.Split(strings.TrimSpace(line), "\t")
		if len(fields) != 3 {
			continue
		}
		// Code that a module took from elsewhere has its licence in a folder on the way to the package.
		module, dir := fields[1], fields[2]
		for name := fields[0]; strings.HasPrefix(name, module) && !seen[name+"\t"+module]; name = path.Dir(name) {
			seen[name+"\t"+module] = true
			var files []file
			if name == module {
				files, err = requireLicences(module, dir)
			} else {
				files, err = licencesIn(filepath.Join(dir, strings.TrimPrefix(name, module)))
			}
			if err != nil {
				return nil, err
			}
			all = append(all, under(name, files)...)
		}
	}
	slices.SortFunc(all, func(a, b file) int { return strings.Compare(a.name, b.name) })
	return slices.CompactFunc(all, func(a, b file) bool { return a.name == b.name }), nil
}
