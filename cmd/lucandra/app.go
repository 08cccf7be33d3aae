package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/lucandra/lucandra"
)

// app is one run of the command: its streams and the flags that every subcommand has.
type app struct {
	stdin          io.Reader
	stdout, stderr io.Writer

	storeURL, indexName string
	// started is set once the command line has been accepted; earlier errors are wrong usage.
	started bool
}

func newApp(stdin io.Reader, stdout, stderr io.Writer) *app {
	return &app{stdin: stdin, stdout: stdout, stderr: stderr}
}

// run executes a command line and returns the exit status.
func (a *app) run(ctx context.Context, args []string) int {
	root := a.rootCommand()
	cmd, args, err := shieldMinusWords(root, args)
	if err == nil {
		root.SetArgs(args)
		cmd, err = root.ExecuteContextC(ctx)
	}
	if err == nil {
		return exitOK
	}
	if !a.started {
		err = usageError(err)
	}
	return a.report(ctx, cmd, err)
}

// open connects to the store that --store names. The caller closes it.
func (a *app) open(ctx context.Context, options ...lucandra.Option) (*lucandra.DB, error) {
	return lucandra.Open(ctx, a.storeURL, options...)
}

// withDB makes a RunE that opens the store for the length of run.
func (a *app) withDB(run func(ctx context.Context, db *lucandra.DB, args []string) error, options ...lucandra.Option) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		db, err := a.open(cmd.Context(), options...)
		if err != nil {
			return err
		}
		err = run(cmd.Context(), db, args)
		return errors.Join(err, a.shutDown(cmd.Context(), db))
	}
}

// shutDown says what it is waiting for, if that takes long.
func (a *app) shutDown(ctx context.Context, db *lucandra.DB) error {
	done := make(chan error, 1)
	go func() { done <- db.Shutdown(ctx) }()
	select {
	case err := <-done:
		return err
	case <-time.After(3 * time.Second):
		fmt.Fprintln(a.stderr, "Merging segments. Stopping this with Ctrl-C loses nothing.")
		return <-done
	}
}

// withIndex makes a RunE for a command that needs the index of --index to exist.
func (a *app) withIndex(run func(ctx context.Context, ix *lucandra.Index, args []string) error) func(*cobra.Command, []string) error {
	return a.withDB(func(ctx context.Context, db *lucandra.DB, args []string) error {
		ix, err := a.existingIndex(ctx, db)
		if err != nil {
			return err
		}
		return run(ctx, ix, args)
	})
}

// existingIndex returns the index of --index, or an error that says which indexes there are.
func (a *app) existingIndex(ctx context.Context, db *lucandra.DB) (*lucandra.Index, error) {
	ix := db.Index(a.indexName)
	if exists, err := ix.Exists(ctx); err != nil || exists {
		return ix, err
	}
	const shown = 5
	var others []string
	for name, err := range db.Indexes(ctx) {
		if err != nil || len(others) == shown {
			break
		}
		others = append(others, name)
	}
	next := `load some documents with "lucandra index FILE", or choose another --store`
	switch {
	case len(others) == shown:
		next = `"lucandra list" shows the names that --index can take`
	case len(others) > 0:
		next = "--index can be " + quotedList(slices.Sorted(slices.Values(others)))
	}
	return nil, fmt.Errorf("no index %q in %s; %s", a.indexName, a.storeName(), next)
}

// storeName is the store as messages show it: without a URL's user, password or options.
func (a *app) storeName() string {
	scheme, rest, isURL := strings.Cut(a.storeURL, "://")
	if !isURL {
		return a.storeURL
	}
	rest, _, _ = strings.Cut(rest[strings.LastIndexByte(rest, '@')+1:], "?")
	return scheme + "://" + rest
}

// notef prints one line on standard error, with control characters made harmless.
func (a *app) notef(format string, args ...any) {
	fmt.Fprintln(a.stderr, harmless(fmt.Sprintf(format, args...)))
}
