package tsc

import (
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"sync"
)

// Options is what a program is made from. Paths are absolute, with forward slashes.
type Options struct {
	Roots []string
	// Virtual holds files that are not on disk.
	Virtual    map[string]string
	Paths      map[string][]string
	Conditions []string
	// JSDepth is how far imports are followed through installed JavaScript.
	JSDepth int
}

// Program is a set of files and their checker.
type Program struct {
	server            *Server
	snapshot, project int
	answers           sync.Map // by request: components share most of their types
}

type params map[string]any

// Load makes a program. Only what resolves imports is taken from a repo, so its other options, current or dropped, do not matter.
func (s *Server) Load(o Options) (*Program, error) {
	const preserveJSX, preserveModules, bundlerResolution, esNext = 1, 200, 100, 99
	options := params{
		"allowJs": true, "strict": true, "noEmit": true, "skipLibCheck": true, "allowImportingTsExtensions": true,
		"resolveJsonModule": true, "types": []string{}, "lib": []string{"lib.es2023.d.ts", "lib.dom.d.ts"},
		"jsx": preserveJSX, "module": preserveModules, "moduleResolution": bundlerResolution, "target": esNext,
		"paths": o.Paths, "customConditions": o.Conditions, "maxNodeModuleJsDepth": o.JSDepth,
	}
	request, err := json.Marshal(params{
		"createPrograms": []params{{"rootFiles": o.Roots, "compilerOptions": options}},
		"fileSystem":     params{"kind": "layer", "files": o.Virtual},
	})
	if err != nil {
		return nil, err
	}
	var created struct {
		Snapshot int
		Projects []struct{ Handle int }
	}
	if err := s.call("createSnapshot", string(request), &created); err != nil {
		return nil, err
	}
	if len(created.Projects) != 1 {
		return nil, errors.New("the TypeScript compiler made no program")
	}
	return &Program{server: s, snapshot: created.Snapshot, project: created.Projects[0].Handle}, nil
}

// Query is one goroutine's line of questions. After a failure, every answer is a zero value and Err says why.
type Query struct {
	*Program
	Err error
}

// ask sends a request once, however many ask it. Callers share the answer, and must not change it.
// fields is the request's own part, as JSON: most are repeats, which are not worth encoding.
func ask[T any](q *Query, method, fields string) (answer T) {
	if q.Err != nil {
		return answer
	}
	key := [2]string{method, fields}
	once, ok := q.answers.Load(key)
	if !ok {
		once, _ = q.answers.LoadOrStore(key, sync.OnceValues(func() (result T, err error) {
			err = q.server.call(method, fmt.Sprintf(`{"snapshot":%d,"project":%d%s}`, q.snapshot, q.project, fields), &result)
			return result, err
		}))
	}
	answer, q.Err = once.(func() (T, error))()
	return answer
}

func number(name string, n int) string { return `,"` + name + `":` + strconv.Itoa(n) }

func symbol(s Symbol) string { return `,"symbol":` + string(s.Reference) }

func text(name, value string) string {
	quoted, _ := json.Marshal(value) // a string always encodes
	return `,"` + name + `":` + string(quoted)
}

// FileNames lists the program's files.
func (q *Query) FileNames() []string { return ask[[]string](q, "getSourceFileNames", "") }

// File returns the root of a file's syntax tree.
func (q *Query) File(name string) Node {
	return ask[struct{ Data *tree }](q, "getSourceFile", text("file", name)).Data.node(1)
}

// Node returns the syntax that a handle names.
func (q *Query) Node(h Handle) Node {
	if h == "" {
		return Node{}
	}
	return q.File(h.File()).tree.node(h.Index())
}

// Resolve returns the file that one of a file's Imports leads to, or "".
func (q *Query) Resolve(specifier Node) string {
	return ask[struct{ ResolvedFileName string }](q, "getResolvedModuleFromModuleSpecifier", text("moduleSpecifier", specifier.location())).ResolvedFileName
}
