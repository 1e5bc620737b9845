package publisher

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/client"
	"github.com/offprint-dev/offprint/internal/cli"
	"github.com/offprint-dev/offprint/internal/cli/term"
)

func pluginConfigCommand(app *cli.App) *cobra.Command {
	var secrets, unset []string
	cmd := &cobra.Command{
		Use:   "config ID [KEY=VALUE]...",
		Short: "Show or change a plugin's settings, without enabling it",
		Example: `  publisher plugin config slack
  publisher plugin config slack channel=C0123456789
  publisher plugin config slack --secret bot_token < token.txt`,
		Args: func(cmd *cobra.Command, args []string) error { return cli.Args(cmd, args[:min(len(args), 1)]) },
		RunE: func(cmd *cobra.Command, args []string) error {
			ctx := cmd.Context()
			conn, err := app.Connect(ctx)
			if err != nil {
				return err
			}
			now, err := client.Call(ctx, conn.Client, api.GetPluginSettings, api.PluginSettingsInput{Plugin: args[0]})
			if err != nil {
				return err
			}
			in := api.ConfigurePluginInput{Plugin: now.Plugin, Unset: unset}
			if in.Values, err = settingValues(ctx, app, now, args[1:], secrets); err != nil {
				return err
			}
			if len(in.Values)+len(unset) > 0 {
				if now, err = client.Call(ctx, conn.Client, api.ConfigurePlugin, in); err != nil {
					return err
				}
			}
			return printSettings(app, now)
		},
	}
	cmd.Flags().StringArrayVar(&secrets, "secret", nil, "read the value of `KEY` from standard input, or ask for it")
	cmd.Flags().StringArrayVar(&unset, "unset", nil, "forget the value of `KEY`")
	return cmd
}

// settingValues never repeats a value, nor an argument that may be one, in an error.
func settingValues(ctx context.Context, app *cli.App, now api.PluginSettings, pairs, secrets []string) (map[string]json.RawMessage, error) {
	values := map[string]json.RawMessage{}
	find := func(key, what string) (api.PluginSetting, error) {
		keys := make([]string, len(now.Settings))
		for i, s := range now.Settings {
			keys[i] = s.Key
		}
		if i := slices.Index(keys, key); i >= 0 {
			return now.Settings[i], nil
		}
		return api.PluginSetting{}, artifact.Errorf(artifact.CodeInvalid, "the plugin %s has no setting %s", now.Plugin, what).
			WithHint("Its settings are [%s].", strings.Join(keys, ", "))
	}
	for _, pair := range pairs {
		key, text, ok := strings.Cut(pair, "=")
		if !ok {
			return nil, artifact.Usagef("an argument is not KEY=VALUE").WithHint("Give a secret on standard input, with --secret KEY.")
		}
		s, err := find(key, strconv.Quote(key))
		if err != nil {
			return nil, err
		}
		if s.Secret {
			return nil, artifact.Usagef("%s is a secret, and a command line is seen by others and kept in the shell's history", key).
				WithHint("Nothing was saved. Run `publisher plugin config %s --secret %s`, which asks for it or reads standard input.", now.Plugin, key)
		}
		values[key] = settingValue(s, text)
	}
	if len(secrets) > 1 && !app.InIsTerminal {
		return nil, artifact.Usagef("standard input holds one secret, and %d are named", len(secrets)).WithHint("Run the command once for each.")
	}
	for _, key := range secrets {
		s, err := find(key, "by the name given to --secret")
		if err != nil {
			return nil, err
		}
		text, err := app.ReadSecret(ctx, key, api.MaxSetting)
		if err != nil {
			return nil, err
		}
		values[key] = settingValue(s, text)
	}
	return values, nil
}

// settingValue takes text for JSON, unless the setting is itself text. The server judges the type.
func settingValue(s api.PluginSetting, text string) json.RawMessage {
	if s.Type != "string" && json.Valid([]byte(text)) {
		return json.RawMessage(text)
	}
	quoted, _ := json.Marshal(text) // a string always can be
	return quoted
}

func printSettings(app *cli.App, now api.PluginSettings) error {
	return app.Print(now, func(out *term.Writer) {
		if len(now.Settings) == 0 {
			app.Err.Linef("The plugin %s has no settings.", now.Plugin)
		}
		for _, s := range now.Settings {
			value := string(s.Value)
			switch {
			case s.Secret && s.Set:
				value = "(secret, set)"
			case value == "":
				value = "(not set)"
			case !s.Set:
				value += " (default)"
			}
			out.Linef("%s = %s", term.Bold.Of(s.Key), value)
			if s.Problem != "" {
				app.Err.Linef("  %s", s.Problem)
			}
		}
	})
}

func pluginActionCommand(app *cli.App) *cobra.Command {
	return &cobra.Command{
		Use:     "action ID ACTION [JSON]",
		Short:   "Run one of a plugin's settings actions, even while it is disabled",
		Example: "  publisher plugin action slack test",
		Args:    cli.Args,
		RunE: func(cmd *cobra.Command, args []string) error {
			in := api.PluginActionInput{Plugin: args[0], Action: args[1]}
			if len(args) > 2 {
				if in.Input = json.RawMessage(args[2]); !json.Valid(in.Input) {
					return artifact.Errorf(artifact.CodeInvalid, "the action's input is not valid JSON").WithHint(`Quote it for the shell: '{"name": "value"}'.`)
				}
			}
			return runPluginAction(cmd.Context(), app, in)
		},
	}
}

func pluginTestCommand(app *cli.App) *cobra.Command {
	return &cobra.Command{
		Use:     "test ID",
		Short:   "Have a plugin try its settings, even while it is disabled",
		Example: "  publisher plugin test slack",
		Args:    cli.Args,
		RunE: func(cmd *cobra.Command, args []string) error {
			return runPluginAction(cmd.Context(), app, api.PluginActionInput{Plugin: args[0], Action: "test"})
		},
	}
}

func runPluginAction(ctx context.Context, app *cli.App, in api.PluginActionInput) error {
	result, err := callServer(ctx, app, api.RunPluginAction, in)
	if err != nil {
		return err
	}
	err = app.Print(result, func(out *term.Writer) {
		if result.OK {
			out.Linef("%s", cmp.Or(result.Message, "Done."))
		}
		if len(result.Data) > 0 {
			out.Linef("%s", string(result.Data))
		}
	})
	if err == nil && !result.OK {
		return artifact.Errorf(artifact.CodeNotOK, "%s %s: %s", in.Plugin, in.Action, cmp.Or(result.Message, "it did not succeed")).
			WithHint("`publisher plugin config %s` shows its settings.", in.Plugin)
	}
	return err
}
