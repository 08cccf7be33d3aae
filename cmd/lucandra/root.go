package main

import (
	"errors"
	"fmt"
	"os"
	"runtime/debug"

	"github.com/spf13/cobra"

	"github.com/lucandra/lucandra/store"
)

// version is set by the release build. Otherwise the module's own version is shown.
var version string

// The groups of commands in the help.
const (
	groupDocuments = "documents"
	groupIndexes   = "indexes"
	groupServers   = "servers"
)

func (a *app) rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "lucandra",
		Short: "Full-text search with Lucene's syntax and scores, kept in Cassandra or a folder",
		Example: `  lucandra demo
  lucandra index notes/ mail.mbox products.csv
  lucandra search 'title:linu* AND NOT tags:windows'
  lucandra search --store cassandra://127.0.0.1/lucandra --index inbox-42 invoice`,
		Version:           buildVersion(),
		SilenceErrors:     true,
		SilenceUsage:      true,
		PersistentPreRunE: a.start,
	}
	root.SetIn(a.stdin)
	root.SetOut(a.stdout)
	root.SetErr(a.stderr)

	flags := root.PersistentFlags()
	flags.StringVar(&a.storeURL, "store", "lucandra-data", "the `STORE`: a folder, or cassandra://[user@]host[:port]/keyspace;\nalso LUCANDRA_STORE")
	flags.StringVar(&a.indexName, "index", "default", "the index's `NAME`; also LUCANDRA_INDEX")
	complete(root, "index", a.completeIndexNames)

	addGroup(root, groupDocuments, "Documents:",
		a.indexCommand(), a.searchCommand(), a.getCommand(), a.deleteCommand(), a.exportCommand(), a.analyzeCommand())
	addGroup(root, groupIndexes, "Indexes:",
		a.listCommand(), a.statsCommand(), a.checkCommand(), a.mergeCommand(), a.gcCommand(), a.reindexCommand(), a.dropCommand())
	addGroup(root, groupServers, "Servers:",
		a.demoCommand(), a.serveCommand(), a.sinkCommand())
	addHelpCommands(root)
	return root
}

func addGroup(root *cobra.Command, id, title string, commands ...*cobra.Command) {
	root.AddGroup(&cobra.Group{ID: id, Title: title})
	for _, cmd := range commands {
		cmd.GroupID = id
		root.AddCommand(cmd)
	}
}

// start runs before every command. Cobra checks required and exclusive flags only afterwards, which
// would make breaking those rules a failure and not wrong usage.
func (a *app) start(cmd *cobra.Command, _ []string) error {
	if err := errors.Join(cmd.ValidateRequiredFlags(), cmd.ValidateFlagGroups(), a.readEnvironment(cmd)); err != nil {
		return err
	}
	if a.storeURL == "" {
		return errors.New("--store is empty; name a folder or a cassandra:// URL")
	}
	// With --index-by the name is a prefix, which may be empty.
	if by := cmd.Flag("index-by"); by == nil || by.Value.String() == "" {
		if err := store.CheckIndexName(a.indexName); err != nil {
			return fmt.Errorf("--index: %w", err)
		}
	}
	a.started = true
	return nil
}

// readEnvironment fills in the flags that were not given. The variables are not the flags' defaults,
// so that the help never prints them.
func (a *app) readEnvironment(cmd *cobra.Command) error {
	flags := cmd.Root().PersistentFlags()
	for flag, variable := range map[string]string{"store": "LUCANDRA_STORE", "index": "LUCANDRA_INDEX"} {
		if value := os.Getenv(variable); value != "" && !flags.Changed(flag) {
			if err := flags.Set(flag, value); err != nil {
				return err
			}
		}
	}
	return nil
}

func buildVersion() string {
	if version != "" {
		return version
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}
