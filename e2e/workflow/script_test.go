//go:build unix

package workflow

import (
	"encoding/binary"
	"encoding/json"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/offprint-dev/offprint/internal/assert"
)

// Resuming with each spelling shows that its prompts, line breaks and all, are the same as the clean file's.
func TestAScriptMeansTheSameHoweverItIsSaved(t *testing.T) {
	d := newDesk(t)
	const body, want = "// é\nconst two = `café\nau lait`\nreturn [await agent(two), two]", `["re: café","café\nau lait"]`
	first := d.complete(body, want)
	d.asked("café")
	crlf := strings.ReplaceAll(script("flow", body), "\n", "\r\n")
	wide, err := binary.Append(nil, binary.LittleEndian, utf16.Encode([]rune("\ufeff"+crlf)))
	assert.OK(t, err)
	for name, text := range map[string]string{"crlf.js": crlf, "With a BOM.JS": "\ufeff" + crlf, "utf-16.js": string(wide)} {
		d.Write(name, text)
		var r run
		d.JSON(&r, "workflow", "run", name, "--yes", "--agent", agent, "--wait", "--resume", first.ID)
		d.returned(r, want)
		d.asked()
	}

	cmd := d.Command("publisher", "workflow", "run", "-", "--yes", "--agent", agent, "--wait", "--json")
	cmd.Stdin = strings.NewReader(crlf)
	out, err := cmd.Output()
	assert.OK(t, err)
	var r run
	assert.OK(t, json.Unmarshal(out, &r))
	d.returned(r, want)
}

func TestAnAnswerIsAskedForUntilItFitsTheSchema(t *testing.T) {
	d := newDesk(t)
	d.complete(`const schema = {type: 'object', required: ['count'], properties: {count: {type: 'integer'}}}
return [await agent('learn', {schema}), await agent('never', {schema}).catch(() => 'threw')]`, `[{"count":3},"threw"]`)
	d.asked("learn", "learn", "never", "never", "never", "never", "never")
}

func TestANestedWorkflowSharesTheJournal(t *testing.T) {
	d := newDesk(t)
	d.Write(".offprint/workflows/inner.js", script("inner", `return agent(args.say)`))
	const body = `return workflow('inner', {say: 'within'})`
	r := d.complete(body, `"re: within"`)
	d.complete(body, `"re: within"`, "--resume", r.ID)
	d.asked("within")
}
