package api

import (
	"encoding/json"
	"time"

	"github.com/offprint-dev/offprint/artifact"
)

// The operations on documents. Beyond its role, each is held to the collection's rule in the latest version.
var (
	GetDocument = declare[DocumentInput, Document](Spec{
		Name: "db.get", Summary: "Get a document", Role: artifact.RoleViewer,
	})
	SetDocument = declare[SetDocumentInput, Document](Spec{
		Name: "db.set", Summary: "Create or replace a document", Role: artifact.RoleCommenter, Write: true,
	})
	DeleteDocument = declare[ChangeDocumentInput, None](Spec{
		Name: "db.delete", Summary: "Delete a document", Role: artifact.RoleCommenter, Write: true, Destructive: true,
	})
	ListDocuments = declare[ListDocumentsInput, List[Document]](Spec{
		Name: "db.list", Summary: "List a collection's documents in the order of their ids", Role: artifact.RoleViewer,
	})
	ListCollections = declare[Target, List[Collection]](Spec{
		Name: "db.collections", Summary: "List the collections that are declared or hold documents", Role: artifact.RoleViewer,
	})
)

// Document is one JSON value in a collection.
type Document struct {
	ID        string          `json:"id"`
	Revision  int64           `json:"revision" doc:"Grows with each change, and is not used again after a delete."`
	Data      json.RawMessage `json:"data"`
	Author    artifact.User   `json:"author" doc:"Who made it."`
	Agent     bool            `json:"agent,omitempty" doc:"The author's latest write to it was by their agent."`
	Created   time.Time       `json:"created_at"`
	Updated   time.Time       `json:"updated_at"`
	UpdatedBy Writer          `json:"updated_by" doc:"Who wrote to it last."`
}

// Writer is a user, or their agent.
type Writer struct {
	artifact.User
	Agent bool `json:"agent,omitempty"`
}

// String names the writer for people.
func (w Writer) String() string { return artifact.Actor{User: w.User, Agent: w.Agent}.String() }

// Collection sums up the documents under one name.
type Collection struct {
	Name      string        `json:"name"`
	Rule      artifact.Rule `json:"rule" doc:"Empty if the latest version does not declare it, which leaves it to editors."`
	Documents int64         `json:"documents"`
	Size      int64         `json:"size"`
}

// DocumentInput names one document.
type DocumentInput struct {
	Target
	Collection string `json:"collection"`
	ID         string `json:"id"`
}

// ChangeDocumentInput names a document, and may make its change conditional.
type ChangeDocumentInput struct {
	DocumentInput
	IfRevision *int64 `json:"if_revision,omitempty" minimum:"0" doc:"Fail unless this is its revision. 0: unless it does not exist."`
}

// SetDocumentInput gives a document its whole value.
type SetDocumentInput struct {
	ChangeDocumentInput
	Data json.RawMessage `json:"data"`
}

// ListDocumentsInput selects documents. A page of large ones may be shorter than the limit.
type ListDocumentsInput struct {
	Target
	Paging
	Collection string                     `json:"collection"`
	Where      map[string]json.RawMessage `json:"where,omitempty" maxProperties:"10" doc:"Top-level fields, and the string, number, boolean or null that each must equal."`
	IDs        []string                   `json:"ids,omitempty" maxItems:"64" doc:"Only these."`
}
