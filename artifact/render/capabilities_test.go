package render_test

import (
	"encoding/json"
	"fmt"
	"testing"

	"github.com/offprint-dev/offprint/artifact/render"
)

func TestWaysToDeclare(t *testing.T) {
	const votes = `{"db":{"votes":"own"}}`
	for declared, want := range map[string]string{
		"[db]":                        `{"db":{"*":"editors"}}`,
		"{db: true, assets: false}":   `{"db":{"*":"editors"}}`,
		"{db: commenters}":            `{"db":{"*":"commenters"}}`,
		"{db: false}":                 `{}`,
		"{db: [a, b]}":                `{"db":{"a":"editors","b":"editors"}}`,
		"{db: {votes: own}}":          votes,
		"[{DB: {votes: Own}}]":        votes,
		"{db: {votes: {write: own}}}": votes,
		"{db: {collections: {votes: {write: own}}}}": votes,
		"downloads, Assets data decisions":           `{"downloads":true,"assets":true,"data":true,"decisions":true}`,
	} {
		got, _ := json.Marshal(inspect(t, markdown, "---\ncapabilities: "+declared+"\n---\na").Capabilities)
		if string(got) != want {
			t.Errorf("%s gives %s, want %s", declared, got, want)
		}
	}
}

func TestWrongDeclarations(t *testing.T) {
	for declared, want := range map[string]string{
		"{db: {votes: anyone}}":               `"anyone" is not editors, commenters or own`,
		"{db: {votes: {read: editors}}}":      `no setting "read"`,
		"{db: {a/b: own}}":                    "cannot name a collection",
		"[{db: [votes]}, {db: {votes: own}}]": "two rules",
		"{downloads: 3}":                      "true or false",
	} {
		_, err := render.Inspect("p.md", markdown, []byte("---\ncapabilities: "+declared+"\n---\na"))
		expect(t, fmt.Sprint(err), "line 2", want)
	}
}
