package cli

import (
	"context"
	"fmt"
	"io"
	"os"
	"strings"

	xterm "golang.org/x/term"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/internal/cli/term"
)

// ReadSecret asks at a terminal without showing the answer, or else reads all of standard input.
func (a *App) ReadSecret(ctx context.Context, name string, limit int64) (string, error) {
	read := func() ([]byte, error) {
		return io.ReadAll(io.LimitReader(transform.NewReader(a.In, unicode.BOMOverride(transform.Nop)), limit+1))
	}
	if in, ok := a.In.(*os.File); ok && a.InIsTerminal {
		fd := int(in.Fd())
		state, err := xterm.GetState(fd)
		if err != nil {
			return "", err
		}
		fmt.Fprintf(a.Err.Raw, "%s (not shown): ", term.Escape(name))
		defer func() {
			_ = xterm.Restore(fd, state) // after Ctrl-C the read is still waiting, with the echo off
			fmt.Fprintln(a.Err.Raw)
		}()
		read = func() ([]byte, error) { return xterm.ReadPassword(fd) }
	}
	var raw []byte
	done := make(chan error, 1)
	go func() {
		var err error
		raw, err = read()
		done <- err
	}()
	select {
	case <-ctx.Done():
		return "", ctx.Err()
	case err := <-done:
		if err != nil {
			return "", err
		}
	}
	secret := strings.TrimSpace(strings.ReplaceAll(string(raw), "\r\n", "\n"))
	switch {
	case int64(len(raw)) > limit:
		return "", artifact.Errorf(artifact.CodeLimit, "the value of %s is over the limit of %s", name, artifact.FormatSize(limit))
	case strings.ToValidUTF8(secret, "") != secret:
		return "", artifact.Errorf(artifact.CodeInvalid, "the value of %s is not text", name).WithHint("Save it as UTF-8, or spell bytes in base64.")
	case secret == "":
		return "", artifact.Usagef("no value was given for %s", name).WithHint("Nothing was saved. Pipe it to standard input, or run the command at a terminal.")
	}
	return secret, nil
}
