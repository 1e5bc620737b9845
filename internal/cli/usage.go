package cli

import (
	"errors"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/artifact"
)

// Args checks a command's arguments against its usage line: in "diff REF [A [B]]" one is required and three are allowed.
func Args(cmd *cobra.Command, args []string) error {
	names := strings.Fields(cmd.Use)[1:]
	if len(args) > len(names) {
		return artifact.Usagef("unexpected argument %q", args[len(names)])
	}
	if len(args) < len(names) && !strings.HasPrefix(names[len(args)], "[") {
		return artifact.Usagef("%s is missing", names[len(args)])
	}
	for i, arg := range args {
		// An unset shell variable must not come to mean the working folder.
		if arg == "" {
			return artifact.Usagef("%s is empty", strings.Trim(names[i], "[]"))
		}
	}
	return nil
}

// NotEmpty refuses any of the flags that is given an empty value, which would otherwise pass for not given.
func NotEmpty(cmd *cobra.Command, flags ...string) error {
	for _, name := range flags {
		if f := cmd.Flags().Lookup(name); f.Changed && f.Value.String() == "" {
			return artifact.Usagef("--%s is empty", name)
		}
	}
	return nil
}

// Apart refuses a command line that gives both flags of any pair.
func Apart(cmd *cobra.Command, pairs ...[2]string) error {
	for _, pair := range pairs {
		if cmd.Flags().Changed(pair[0]) && cmd.Flags().Changed(pair[1]) {
			return artifact.Usagef("--%s and --%s cannot go together", pair[0], pair[1])
		}
	}
	return nil
}

// ExplainFlag rewords the refusal of a flag's value, which for the standard types names the Go function that failed.
func ExplainFlag(err error) error {
	bad, ok := errors.AsType[*pflag.InvalidValueError](err)
	if !ok {
		return err
	}
	advice := bad.Unwrap().Error()
	switch kind := bad.GetFlag().Value.Type(); {
	case kind == "duration":
		advice = "give a length of time with its unit, such as 90s, 5m or 2h"
	case kind == "bool":
		advice = "give true or false"
	case errors.Is(err, strconv.ErrRange):
		advice = "the number is too large"
	case errors.Is(err, strconv.ErrSyntax):
		advice = "give a whole number"
		if name, _ := pflag.UnquoteUsage(bad.GetFlag()); name == "SEQ" {
			advice = "give an event's number, as `publisher watch` prints it, or 0 for all"
		}
	}
	return artifact.Usagef("--%s cannot be %q: %s", bad.GetFlag().Name, bad.GetValue(), advice)
}

func unknownCommand(cmd *cobra.Command, args []string) error {
	if len(args) == 0 {
		return nil
	}
	err := artifact.Usagef("unknown command %q for %s", args[0], cmd.CommandPath())
	cmd.SuggestionsMinimumDistance = 2
	if similar := cmd.SuggestionsFor(args[0]); len(similar) > 0 {
		return err.WithHint("Did you mean `%s %s`?", cmd.CommandPath(), similar[0])
	}
	if cmd.Name() == "publisher" && artifact.IsPage(artifact.TypeByName(args[0])) {
		return err.WithHint("Did you mean `publisher publish %s`?", args[0])
	}
	return err.WithHint("Run `%s --help` for the list of commands.", cmd.CommandPath())
}

func missingCommand(cmd *cobra.Command) error {
	var names []string
	for _, sub := range cmd.Commands() {
		if sub.IsAvailableCommand() {
			names = append(names, sub.Name())
		}
	}
	return artifact.Usagef("%s needs a command", cmd.CommandPath()).WithHint("Give one of: %s.", strings.Join(names, ", "))
}

// Version is a version's number on a command line, written 3 or v3. Zero means not given.
type Version int

// Set parses text, as a flag's value.
func (v *Version) Set(text string) error {
	n, err := strconv.ParseInt(strings.TrimPrefix(text, "v"), 10, 32)
	if err != nil || n < 1 {
		return artifact.Usagef("%q is not a version; versions count from 1", text)
	}
	*v = Version(n)
	return nil
}

func (v *Version) String() string { return strconv.Itoa(int(*v)) }

// Type names the value in help.
func (*Version) Type() string { return "N" }

// PagingFlags gives a command that lists things --limit and --cursor.
func PagingFlags(cmd *cobra.Command, p *api.Paging) {
	cmd.Flags().IntVar(&p.Limit, "limit", 0, "list at most `N` (default: all)")
	cmd.Flags().StringVar(&p.Cursor, "cursor", "", "go on from the `CURSOR` that a limited list gave")
	cmd.PreRunE = func(cmd *cobra.Command, _ []string) error {
		if cmd.Flags().Changed("limit") && p.Limit < 1 {
			return artifact.Usagef("--limit must be at least 1")
		}
		return nil
	}
}

// Collect fetches the pages of a list until it has want.Limit items, or with no limit all of them.
func Collect[T any](want api.Paging, fetch func(api.Paging) (api.List[T], error)) (api.List[T], error) {
	const maxPage = 1000
	all := api.List[T]{Items: []T{}, NextCursor: want.Cursor}
	for {
		size := maxPage
		if want.Limit > 0 {
			size = min(size, want.Limit-len(all.Items))
		}
		page, err := fetch(api.Paging{Cursor: all.NextCursor, Limit: size})
		if err != nil {
			return all, err
		}
		all.Items, all.NextCursor = append(all.Items, page.Items...), page.NextCursor
		if all.NextCursor == "" || want.Limit > 0 && len(all.Items) >= want.Limit {
			return all, nil
		}
	}
}
