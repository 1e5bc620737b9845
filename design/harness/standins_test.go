package harness

import (
	"strings"
	"testing"
)

func TestImportedNames(t *testing.T) {
	for text, want := range map[string]string{
		`import { fn } from "m"`: "fn",
		"import {a} from 'x'\r\nimport {\r\n  fn as spy,\r\n  type Mock,\r\n  within,\r\n} from 'm';": "fn within",
		`import type { Mock } from "m"; import{fn}from"m"`:                                            "fn",
		`import { fn } from "m"; import * as all from "m"`:                                            "",
		`import all, { fn } from "m"`:                                                                 "",
		`import { fn } from "m"; export { expect } from "m"`:                                          "",
		`import { fn } from "m"; await import("m")`:                                                   "",
		`import { fn } from "more"`:                                                                   "",
	} {
		if got := strings.Join(importedNames(text, "m"), " "); got != want {
			t.Errorf("%s: got %q, want %q", text, got, want)
		}
	}
}

func TestOnlyPlaysGetTestUtilities(t *testing.T) {
	for text, want := range map[string]bool{"style: {display: 'flex'}": false, "A.play = f": true, "{ async play() {} }": true} {
		if got := strings.Contains(Imports([]byte(text)), "/testing"); got != want {
			t.Errorf("%s: %v", text, got)
		}
	}
}
