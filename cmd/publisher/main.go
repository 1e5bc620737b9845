// Publisher turns a local HTML or Markdown file into a private, versioned page.
package main

import (
	"os"

	"github.com/offprint-dev/offprint/internal/cli"
	"github.com/offprint-dev/offprint/internal/cli/publisher"
)

func main() { os.Exit(cli.Main(publisher.New)) }
