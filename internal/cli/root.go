package cli

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/offprint-dev/offprint/artifact"
)

// Root completes a command's root with what both commands have: the global
// flags, --version, completions, and the ability to be the background server.
func (a *App) Root(root *cobra.Command) *cobra.Command {
	root.SilenceErrors, root.SilenceUsage = true, true
	root.SetFlagErrorFunc(func(_ *cobra.Command, err error) error { return ExplainFlag(err) })
	root.SetIn(a.In)
	root.SetOut(a.Out.Raw)
	root.SetErr(a.Err.Raw)
	root.PersistentFlags().BoolVar(&a.JSON, "json", false, "print JSON, and nothing else")
	root.PersistentFlags().StringVar(&a.Server, "server", "", "the server's `URL`, or local (default: $OFFPRINT_SERVER, else the last logged in to, else local)")

	version := root.Flags().Bool("version", false, "print the version")
	root.Args = unknownCommand
	root.RunE = func(cmd *cobra.Command, _ []string) error {
		switch {
		case *version:
			return a.printVersion(cmd.Name())
		case a.JSON:
			return missingCommand(cmd)
		}
		return cmd.Help()
	}
	root.AddCommand(a.backgroundCommand(), builtInCommand(), a.completionCommand())
	return root
}

// Group makes a command that only holds others, such as "token".
func Group(name, short string, commands ...*cobra.Command) *cobra.Command {
	group := &cobra.Command{
		Use: name, Short: short, Args: unknownCommand,
		RunE: func(cmd *cobra.Command, _ []string) error { return missingCommand(cmd) },
	}
	group.AddCommand(commands...)
	return group
}

// Section adds commands to root under one heading of its help.
func Section(root *cobra.Command, title string, commands ...*cobra.Command) {
	root.AddGroup(&cobra.Group{ID: title, Title: title + ":"})
	for _, cmd := range commands {
		cmd.GroupID = title
	}
	root.AddCommand(commands...)
}

// Run executes root with args, reports any failure, and returns the exit code.
func (a *App) Run(ctx context.Context, root *cobra.Command, args []string) int {
	var ran bool
	noteRun(root, &ran)
	root.SetArgs(args)
	cmd, err := root.ExecuteContextC(ctx)
	if err == nil {
		return 0
	}
	if !ran {
		// Parsing stops at the first bad flag, which may come before --json.
		a.JSON = asksForJSON(args)
		if _, coded := errors.AsType[*artifact.Error](err); !coded {
			err = artifact.Usagef("%w", err)
		}
	}
	if ctx.Err() != nil {
		err = ctx.Err() // whatever failed, the signal is why
	}
	failure := *artifact.AsError(err)
	if failure.Code == artifact.CodeUsage && failure.Hint == "" {
		failure.Hint = "Usage: " + cmd.UseLine() + "\nRun `" + cmd.CommandPath() + " --help` for more."
	}
	if a.Server != "" && failure.Overtaken != nil {
		// The way out is a command to copy, and must reach the same server.
		failure.Hint = strings.ReplaceAll(failure.Hint, "publisher pull ", "publisher pull --server "+origin(a.Server)+" ")
	}
	if a.JSON || !a.RunsUntilInterrupted || failure.Code != artifact.CodeInterrupted {
		a.PrintError(&failure)
	}
	return failure.Code.Exit()
}

// noteRun sets ran once a command's own code starts. Any failure before that is one of usage.
func noteRun(cmd *cobra.Command, ran *bool) {
	if run := cmd.RunE; run != nil {
		cmd.RunE = func(cmd *cobra.Command, args []string) error {
			*ran = true
			return run(cmd, args)
		}
	}
	for _, sub := range cmd.Commands() {
		noteRun(sub, ran)
	}
}

func asksForJSON(args []string) (yes bool) {
	if end := slices.Index(args, "--"); end >= 0 {
		args = args[:end]
	}
	for _, arg := range args {
		if name, value, hasValue := strings.Cut(arg, "="); name == "--json" {
			yes, _ = strconv.ParseBool(value)
			yes = yes || !hasValue
		}
	}
	return yes
}
