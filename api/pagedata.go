package api

import (
	"encoding/json"

	"github.com/offprint-dev/offprint/artifact"
)

// GetPageData reads the JSON blocks that a version's pages declare a schema for.
var GetPageData = declare[VersionInput, PageData](Spec{
	Name: "data.get", Summary: "Get the entries of a version's JSON blocks that match their schemas", Role: artifact.RoleViewer,
})

// PageData holds no text of a page but its valid entries. It is never more than one page.
type PageData struct {
	List[Entry]
	Version int       `json:"version"`
	Invalid []Problem `json:"invalid"`
}

// Entry is a value that matches its schema.
type Entry struct {
	Schema string          `json:"schema"`
	File   string          `json:"file"`
	Line   int             `json:"line"`
	Data   json.RawMessage `json:"data"`
}

// Problem says where a block was passed over, and why.
type Problem struct {
	File   string `json:"file"`
	Line   int    `json:"line"`
	Reason string `json:"reason"`
}
