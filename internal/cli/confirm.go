package cli

import (
	"bufio"
	"context"
	"fmt"
	"strings"

	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/internal/cli/term"
)

// Confirm asks the person at the terminal whether to do action, such as
// "delete the page". Anything but a yes is an error, and so is having no terminal.
func (a *App) Confirm(ctx context.Context, action string) error {
	if !a.InIsTerminal || !a.Err.IsTerminal {
		return artifact.Errorf(artifact.CodeForbidden, "there is no terminal to ask whether to %s", action).
			WithHint("Add --yes to do it without being asked.")
	}
	fmt.Fprintf(a.Err.Raw, "Really %s? [y/N] ", term.Escape(action))
	answered := make(chan string, 1)
	go func() {
		line, _ := bufio.NewReader(a.In).ReadString('\n') // no answer is a no
		answered <- strings.ToLower(strings.TrimSpace(line))
	}()
	select {
	case <-ctx.Done():
		fmt.Fprintln(a.Err.Raw)
		return ctx.Err()
	case answer := <-answered:
		if answer != "y" && answer != "yes" {
			return artifact.Errorf(artifact.CodeForbidden, "you did not agree to %s", action)
		}
		return nil
	}
}
