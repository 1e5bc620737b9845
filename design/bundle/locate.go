package bundle

import (
	"encoding/json"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/evanw/esbuild/pkg/api"

	"github.com/offprint-dev/offprint/design"
)

var stackFrame = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?m)/(` + design.PreviewsDir + `[\w-]+\.(?:js|html))(?:\?\S*)?:(\d+):(\d+)\)?$`)
})

// Locate returns the innermost place in the repo's own code that a browser's stack trace passes through, if any.
func (o *Output) Locate(_ design.Page, stack string) (file string, line int) {
	for _, frame := range stackFrame().FindAllStringSubmatch(stack, -1) {
		row, _ := strconv.Atoi(frame[2])
		column, _ := strconv.Atoi(frame[3])
		code := string(o.Files[frame[1]])
		// Capture writes a page into its document, and Chromium then counts rows from the start of the script.
		if strings.HasSuffix(frame[1], ".html") {
			code = code[max(0, strings.LastIndex(code, inlineStart+unitStart)):]
		}
		lines := strings.Split(code, "\n")
		for above, text := range slices.Backward(lines[:max(0, min(row-1, len(lines)))]) {
			rest, ok := strings.CutPrefix(text, unitStart)
			if !ok {
				continue
			}
			var id string
			_ = json.NewDecoder(strings.NewReader(rest)).Decode(&id) // no source has an empty id
			if s, ok := o.sources[id]; ok {
				if line := s.originalLine(row-above-2, column-1, lines[above+1]); line > 0 {
					return s.name, line
				}
			}
			break
		}
	}
	return "", 0
}

// originalLine compiles the module again, with a source map, and looks up a place in its code.
func (s source) originalLine(row, column int, firstLine string) int {
	built, _ := s.build(func(o *api.BuildOptions) { o.Sourcemap, o.Outfile = api.SourceMapExternal, "out.js" })
	var sourceMap struct{ Mappings string }
	for _, file := range built.OutputFiles {
		if strings.HasSuffix(file.Path, ".map") {
			_ = json.Unmarshal(file.Contents, &sourceMap) // without a map there is no line
		} else if made, _, _ := strings.Cut(string(file.Contents), "\n"); row == 0 {
			column -= len(firstLine) - len(made) // adaptModule has added to its start
		}
	}
	found, line := 0, 1
	for r, segments := range strings.Split(sourceMap.Mappings, ";") {
		at := 0
		for segment := range strings.SplitSeq(segments, ",") {
			if fields := decodeVLQ(segment); len(fields) >= 4 {
				at, line = at+fields[0], line+fields[2]
				if r == row && at <= column {
					found = line
				}
			}
		}
	}
	return found
}

// decodeVLQ reads the numbers in a segment of a source map.
func decodeVLQ(segment string) []int {
	const digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"
	var numbers []int
	value, shift := 0, 0
	for _, c := range segment {
		digit := strings.IndexRune(digits, c)
		value, shift = value|(digit&31)<<shift, shift+5
		if digit&32 == 0 {
			numbers, value, shift = append(numbers, (value>>1)*(1-2*(value&1))), 0, 0
		}
	}
	return numbers
}
