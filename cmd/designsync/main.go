// Designsync is Offprint's command for design systems.
package main

import (
	"os"

	"github.com/offprint-dev/offprint/internal/cli"
	"github.com/offprint-dev/offprint/internal/cli/designsync"
)

func main() { os.Exit(cli.Main(designsync.New)) }
