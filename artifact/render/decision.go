package render

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"
	"golang.org/x/text/unicode/norm"

	"github.com/offprint-dev/offprint/artifact"
)

// Limits on one decision. Lengths are in characters.
const (
	maxDecisionBytes = 64 << 10
	maxOptions       = 50
	maxQuestion      = 1000
	maxLabel         = 200
	maxDescription   = 1000
)

// Decisions reads the decisions among blocks, and explains each that it passes over.
func Decisions(blocks []Block) (decisions []artifact.Decision, warnings []artifact.Warning) {
	for _, b := range blocks {
		if !b.isDecision() {
			continue
		}
		if len(decisions) == artifact.MaxDecisions || len(warnings) == artifact.MaxDecisions {
			return decisions, append(warnings, b.notDecision(fmt.Errorf("the limit is %d a version, so no more are read", artifact.MaxDecisions)))
		}
		d, err := b.decision()
		if i := slices.IndexFunc(decisions, func(e artifact.Decision) bool { return e.ID == d.ID }); err == nil && i >= 0 {
			err = fmt.Errorf("line %d of %q has taken the id %q", decisions[i].Line, decisions[i].File, d.ID)
		}
		if err != nil {
			warnings = append(warnings, b.notDecision(err))
		} else {
			decisions = append(decisions, d)
		}
	}
	return decisions, warnings
}

// Asks reports whether any of the blocks is meant as a decision. Writing one declares the capability.
func Asks(blocks []Block) bool { return slices.ContainsFunc(blocks, Block.isDecision) }

func (b Block) isDecision() bool { return b.Kind == decisionYAML || b.Kind == decisionJSON }

func (b Block) notDecision(why error) artifact.Warning {
	return artifact.Warning{Code: "invalid_decision", Message: fmt.Sprintf("this decision cannot be answered: %.300s", why), File: b.File, Line: b.Line}
}

func (b Block) decision() (d artifact.Decision, err error) {
	root, err := b.tree()
	if err != nil {
		return d, err
	}
	f, err := fields(root, "id", "question", "options", "multiple")
	if err != nil {
		return d, err
	}
	d.File, d.Line = b.File, b.Line
	if d.ID, _ = words(f["id"], "", maxLabel); !IsName(d.ID) {
		return d, errors.New("it needs an id of 1 to 64 letters, digits, '-', '_' or '.'")
	}
	if d.Question, err = words(f["question"], "the question", maxQuestion); err != nil {
		return d, err
	}
	if n := f["multiple"]; n != nil && decodeYAML(n, &d.Multiple) != nil {
		return d, errors.New("multiple must be true or false")
	}
	list := f["options"]
	if list == nil || list.Kind != yaml.SequenceNode || len(list.Content) < 2 || len(list.Content) > maxOptions {
		return d, fmt.Errorf("options must be a list of 2 to %d", maxOptions)
	}
	for i, item := range list.Content {
		o, err := option(item)
		if err == nil && slices.ContainsFunc(d.Options, func(p artifact.Option) bool { return p.ID == o.ID || p.Label == o.Label }) {
			err = errors.New("an earlier one has the same id or label")
		}
		if err != nil {
			return d, fmt.Errorf("option %d: %w", i+1, err)
		}
		d.Options = append(d.Options, o)
	}
	return d, nil
}

// tree keeps scalars as they are written, so that an option such as 1.10 or no is not taken for a number or a flag.
func (b Block) tree() (*yaml.Node, error) {
	if len(b.Text) > maxDecisionBytes {
		return nil, fmt.Errorf("it is over the limit of %s", artifact.FormatSize(maxDecisionBytes))
	}
	root := &yaml.Node{}
	if b.Kind == decisionJSON {
		// JSON has escapes that the YAML parser lacks.
		var value any
		if err := json.Unmarshal(b.Text, &value); err != nil {
			return nil, fmt.Errorf("it is not valid JSON (%w)", err)
		}
		return root, root.Encode(value)
	}
	if err := yaml.NewDecoder(bytes.NewReader(b.Text)).Decode(root); err != nil && !isBlank(b.Text) {
		return nil, fmt.Errorf("it is not valid YAML (within the block, %s); put quotes around text that holds a colon", strings.TrimPrefix(err.Error(), "yaml: "))
	}
	if len(root.Content) == 0 {
		return root, nil
	}
	return root.Content[0], nil
}

func option(n *yaml.Node) (o artifact.Option, err error) {
	f := map[string]*yaml.Node{"label": n}
	if n.Kind == yaml.MappingNode {
		if f, err = fields(n, "id", "label", "description"); err != nil {
			return o, fmt.Errorf("%w; put quotes around a label that holds a colon", err)
		}
	}
	if o.Label, err = words(f["label"], "the label", maxLabel); err != nil {
		return o, err
	}
	if o.ID, err = words(cmp.Or(f["id"], f["label"]), "the id", maxLabel); err == nil && f["description"] != nil {
		o.Description, err = words(f["description"], "the description", maxDescription)
	}
	return o, err
}

// fields refuses an unknown key, as a misspelt one would silently change what is asked.
func fields(n *yaml.Node, known ...string) (map[string]*yaml.Node, error) {
	if n.Kind != yaml.MappingNode {
		return nil, fmt.Errorf("it must be a map of %s", strings.Join(known, ", "))
	}
	found := map[string]*yaml.Node{}
	for pair := range slices.Chunk(n.Content, 2) {
		key := strings.ToLower(pair[0].Value)
		switch {
		case !slices.Contains(known, key):
			return nil, fmt.Errorf("%.40q is not one of %s", pair[0].Value, strings.Join(known, ", "))
		case found[key] != nil:
			return nil, fmt.Errorf("%s is given twice", key)
		}
		found[key] = pair[1]
	}
	return found, nil
}

// words gives text one spelling, so that wrapping its lines otherwise is no rewording.
func words(n *yaml.Node, what string, limit int) (string, error) {
	if n != nil && n.Kind != yaml.ScalarNode {
		return "", fmt.Errorf("%s must be text", what)
	}
	var text string
	if n != nil {
		text = norm.NFC.String(strings.Join(strings.FieldsFunc(n.Value, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }), " "))
	}
	switch length := utf8.RuneCountInString(text); {
	case length == 0:
		return "", fmt.Errorf("%s is missing", what)
	case length > limit:
		return "", fmt.Errorf("%s has %d characters; the limit is %d", what, length, limit)
	}
	return text, nil
}
