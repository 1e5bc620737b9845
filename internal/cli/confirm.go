package cli

import (
	"bufio"
	"context"
	"fmt"
	"strings"

	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/internal/cli/term"
)

// CanAsk reports whether there is a person at a terminal to answer a question.
func (a *App) CanAsk() bool { return a.InIsTerminal && a.Err.IsTerminal }

// Ask puts a question to the person at the terminal. Anything but a yes is a no.
func (a *App) Ask(ctx context.Context, question string) (yes bool, err error) {
	fmt.Fprintf(a.Err.Raw, "%s [y/N] ", term.Escape(question))
	answered := make(chan string, 1)
	go func() {
		line, _ := bufio.NewReader(a.In).ReadString('\n') // no answer is a no
		answered <- strings.ToLower(strings.TrimSpace(line))
	}()
	select {
	case <-ctx.Done():
		fmt.Fprintln(a.Err.Raw)
		return false, ctx.Err()
	case answer := <-answered:
		return answer == "y" || answer == "yes", nil
	}
}

// Confirm asks the person at the terminal whether to do action, such as
// "delete the page". Anything but a yes is an error, and so is having no terminal.
func (a *App) Confirm(ctx context.Context, action string) error {
	if !a.CanAsk() {
		return artifact.Errorf(artifact.CodeForbidden, "there is no terminal to ask whether to %s", action).
			WithHint("Add --yes to do it without being asked.")
	}
	yes, err := a.Ask(ctx, "Really "+action+"?")
	if err == nil && !yes {
		return artifact.Errorf(artifact.CodeForbidden, "you did not agree to %s", action)
	}
	return err
}
