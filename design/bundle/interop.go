package bundle

import (
	"regexp"
	"strings"
	"sync"
)

const useStrict = `"use strict";`

// copiers finds the two of esbuild's helpers that copy a module's exports, one getter at a time.
// It goes by their shapes, since minifying changes their names.
var copiers = sync.OnceValue(func() map[string]*regexp.Regexp {
	shape := func(text string) *regexp.Regexp { return regexp.MustCompile(strings.ReplaceAll(text, "ID", `[\w$]+`)) }
	return map[string]*regexp.Regexp{
		"namespace": shape(`=\(ID,ID,ID\)=>\(ID=ID!=null\?`),
		"markESM":   shape(`=ID=>ID\(ID\(\{\},"__esModule"`),
	}
})

// adaptModule finishes an ES module that esbuild has turned into CommonJS. It adds only to the start of the first line.
//
// Every story runs every module anew, and esbuild's copies would be up to a sixth of its
// time. So those helpers' variables are given the registry's functions instead.
func adaptModule(code string) string {
	end := len(code)
	for _, first := range []string{"module.exports=", "require("} {
		if i := strings.Index(code[:end], first); i >= 0 {
			end = i
		}
	}
	helpers := strings.TrimPrefix(code[:end], useStrict)
	for name, shape := range copiers() {
		if at := shape.FindStringIndex(helpers); at != nil {
			helpers = helpers[:at[0]] + "=__offprint." + name + ",__offprintUnused" + helpers[at[0]:]
		}
	}
	return useStrict + helpers + code[end:]
}
