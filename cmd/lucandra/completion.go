package main

import (
	"context"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/lucandra/lucandra"
	"github.com/lucandra/lucandra/schema"
)

// What a press of Tab may cost.
const (
	completionTimeout = 2 * time.Second
	maxCompletions    = 500
)

// addHelpCommands adds Cobra's own commands now, so that they can be given examples.
func addHelpCommands(root *cobra.Command) {
	root.InitDefaultHelpCmd()
	root.InitDefaultCompletionCmd()
	examples := map[string]string{
		"help":                  "  lucandra help search",
		"completion":            "  source <(lucandra completion bash)",
		"completion bash":       "  source <(lucandra completion bash)",
		"completion zsh":        `  lucandra completion zsh > "${fpath[1]}/_lucandra"`,
		"completion fish":       "  lucandra completion fish > ~/.config/fish/completions/lucandra.fish",
		"completion powershell": "  lucandra completion powershell | Out-String | Invoke-Expression",
	}
	for path, example := range examples {
		if cmd, _, err := root.Find(strings.Fields(path)); err == nil {
			cmd.Example = example
		}
	}
}

// complete sets how a shell completes a flag's value. It panics if cmd lacks the flag.
func complete(cmd *cobra.Command, flag string, completion cobra.CompletionFunc) {
	if err := cmd.RegisterFlagCompletionFunc(flag, completion); err != nil {
		panic(err)
	}
}

func oneOf(choices ...string) cobra.CompletionFunc {
	return cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp)
}

func completeFieldTypes(_ *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
	var choices []string
	if at := strings.LastIndexByte(typed, '='); at > 0 {
		for _, name := range schema.TypeNames(nil) {
			choices = append(choices, typed[:at+1]+name)
		}
	}
	return choices, cobra.ShellCompDirectiveNoFileComp
}

func (a *app) completeIndexNames(cmd *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
	return a.completeFromStore(cmd, typed, func(ctx context.Context, db *lucandra.DB, offer func(string) bool) {
		for name, err := range db.Indexes(ctx) {
			if err != nil || !offer(name) {
				return
			}
		}
	})
}

func (a *app) completeFieldNames(cmd *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
	return a.completeFromStore(cmd, typed, func(ctx context.Context, db *lucandra.DB, offer func(string) bool) {
		if snapshot, err := db.Index(a.indexName).Snapshot(ctx); err == nil {
			for _, field := range snapshot.Schema().Fields() {
				offer(field.Name)
			}
		}
	})
}

// completeFromStore collects the names that list offers. A store that cannot be read completes nothing.
func (a *app) completeFromStore(cmd *cobra.Command, typed string, list func(ctx context.Context, db *lucandra.DB, offer func(name string) bool)) ([]string, cobra.ShellCompDirective) {
	ctx, cancel := context.WithTimeout(cmd.Context(), completionTimeout)
	defer cancel()
	var names []string
	if a.readEnvironment(cmd) == nil {
		if db, err := a.open(ctx); err == nil {
			defer db.Close()
			list(ctx, db, func(name string) bool {
				// The shells' scripts evaluate what they are given, so only plain names are offered.
				if strings.HasPrefix(name, typed) && name == harmless(name) && !strings.ContainsAny(name, "$`\\\"'()<>;&|") {
					names = append(names, name)
				}
				return len(names) < maxCompletions
			})
		}
	}
	return names, cobra.ShellCompDirectiveNoFileComp
}
