package render

import (
	"bytes"
	"fmt"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/offprint-dev/offprint/artifact"
)

// maxFrontMatter is how far into a file its front matter must end.
const maxFrontMatter = 1 * artifact.MiB

type frontMatter struct {
	length       int // with both fences; 0 if there is none
	title        string
	declarations []declaration
	warnings     []artifact.Warning
}

// readFrontMatter takes only a YAML map for front matter, since a document may as well open with a rule.
func readFrontMatter(text []byte) (f frontMatter) {
	body, length := fenced(text[:min(len(text), maxFrontMatter)])
	if length == 0 {
		return f
	}
	// The opening fence is YAML too, so the parser's lines are the file's.
	var root yaml.Node
	err := yaml.Unmarshal(body, &root)
	_, content, _ := bytes.Cut(body, []byte{'\n'})
	if err != nil {
		if key, _, ok := bytes.Cut(content, []byte{':'}); ok && !bytes.ContainsAny(key, " \n") {
			f.warnings = []artifact.Warning{{
				Code:    "front_matter",
				Message: fmt.Sprintf("the front matter is not valid YAML, so it shows as text (%v); put quotes around values that hold a colon", err),
				Line:    1,
			}}
		}
		return f
	}
	if !isBlank(content) && (len(root.Content) == 0 || root.Content[0].Kind != yaml.MappingNode) {
		return f
	}
	f.length = length
	if isBlank(content) {
		return f
	}
	for pairs := root.Content[0].Content; len(pairs) >= 2; pairs = pairs[2:] {
		key, value := pairs[0], pairs[1]
		switch strings.ToLower(key.Value) {
		case "title":
			var title string
			if decodeYAML(value, &title) == nil {
				f.title = artifact.CleanTitle(title)
			}
		case "capabilities":
			d := declaration{line: key.Line}
			d.err = decodeYAML(value, &d.value)
			f.declarations = append(f.declarations, d)
		}
	}
	return f
}

// maxValues bounds what is decoded, since the library compares each key of a map with all the others.
const maxValues = 10_000

func decodeYAML(root *yaml.Node, into any) error {
	nodes := []*yaml.Node{root}
	for i := 0; i < len(nodes); i++ {
		if nodes = append(nodes, nodes[i].Content...); nodes[i].Alias != nil {
			nodes = append(nodes, nodes[i].Alias)
		}
		if len(nodes) > maxValues {
			return fmt.Errorf("it has over %d keys and values", maxValues)
		}
	}
	return root.Decode(into)
}

// fenced returns the text up to the fence that closes an opening "---", and the length with that fence.
func fenced(text []byte) (body []byte, length int) {
	for line := range bytes.Lines(text) {
		fence := string(bytes.TrimRight(line, " \t\r\n"))
		if length == 0 && fence != "---" {
			break
		}
		if length > 0 && (fence == "---" || fence == "...") {
			return text[:length], length + len(line)
		}
		length += len(line)
	}
	return nil, 0
}
