package artifact

import "encoding/json"

// MaxDecisions bounds the decisions of one version.
const MaxDecisions = 200

// Wording is all that a person is shown of a decision.
type Wording struct {
	Question string   `json:"question"`
	Options  []Option `json:"options"`
	Multiple bool     `json:"multiple" doc:"More than one option may be chosen."`
}

// Option is one answer to a question.
type Option struct {
	ID          string `json:"id" doc:"The label, unless the page gives one."`
	Label       string `json:"label"`
	Description string `json:"description,omitempty"`
}

// Digest is equal for two wordings only if they ask the same in the same words.
func (w Wording) Digest() Digest {
	text, _ := json.Marshal(w) // nothing in a wording can fail to encode
	return Sum(text)
}

// Decision is a question as a page's source asks it.
type Decision struct {
	ID string `json:"id"`
	Wording
	File string `json:"file"`
	Line int    `json:"line"`
}
