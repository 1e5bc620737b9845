// Package harness holds the source of the script that renders a story in a preview page.
// It imports the repo's own React, so it is bundled with each repo, by design/harness.
package harness

import "embed"

// Files is the source tree.
//
//go:embed *.ts *.css standins
var Files embed.FS
