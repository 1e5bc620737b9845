package cli

import (
	"context"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/client"
	"github.com/offprint-dev/offprint/internal/cli/term"
)

// completionTimeout is as long as a shell should hang on a server that does not answer.
const completionTimeout = 2 * time.Second

func (a *App) completionCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "completion SHELL",
		Aliases: []string{"completions"},
		Short:   "Print the completion script for bash, zsh, fish or powershell",
		Example: `  source <(publisher completion bash)
  publisher completion zsh > "${fpath[1]}/_publisher"
  publisher completion fish > ~/.config/fish/completions/publisher.fish`,
		ValidArgs: []string{"bash", "zsh", "fish", "powershell"},
		Args:      Args,
		RunE: func(cmd *cobra.Command, args []string) error {
			switch root := cmd.Root(); args[0] {
			case "bash":
				return root.GenBashCompletionV2(a.Out.Raw, true)
			case "zsh":
				return root.GenZshCompletion(a.Out.Raw)
			case "fish":
				return root.GenFishCompletion(a.Out.Raw, true)
			case "powershell":
				return root.GenPowerShellCompletionWithDesc(a.Out.Raw)
			}
			return artifact.Usagef("unknown shell %q", args[0]).WithHint("Give one of: %s.", strings.Join(cmd.ValidArgs, ", "))
		},
	}
}

// CompleteArgs completes the arguments that a command's usage line calls REF or DIR.
func (a *App) CompleteArgs(cmd *cobra.Command, args []string, prefix string) ([]cobra.Completion, cobra.ShellCompDirective) {
	if names := strings.Fields(cmd.Use)[1:]; len(args) < len(names) {
		switch strings.Trim(names[len(args)], "[]") {
		case "REF":
			return a.CompleteRef(cmd, args, prefix)
		case "DIR":
			return nil, cobra.ShellCompDirectiveFilterDirs
		}
	}
	return nil, cobra.ShellCompDirectiveNoFileComp
}

// CompleteRef offers the names and ids of recent artifacts, and failing those,
// files. It never starts a server.
func (a *App) CompleteRef(cmd *cobra.Command, _ []string, prefix string) ([]cobra.Completion, cobra.ShellCompDirective) {
	ctx, cancel := context.WithTimeout(cmd.Context(), completionTimeout)
	defer cancel()
	conn, err := a.ConnectIfRunning()
	if conn == nil || err != nil {
		return nil, cobra.ShellCompDirectiveDefault
	}
	list, _ := client.Call(ctx, conn.Client, api.ListArtifacts, api.ListArtifactsInput{Paging: api.Paging{Limit: 500}})
	var refs []cobra.Completion
	for _, item := range list.Items {
		ref := item.ID
		if item.Name != "" && item.Role == artifact.RoleOwner && strings.HasPrefix(item.Name, prefix) {
			ref = item.Name
		}
		if strings.HasPrefix(ref, prefix) {
			refs = append(refs, cobra.CompletionWithDesc(term.Escape(ref), term.Escape(item.Title)))
		}
	}
	return refs, cobra.ShellCompDirectiveDefault
}
