package main

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"syscall"

	"github.com/rivo/uniseg"
	"github.com/spf13/cobra"

	"github.com/lucandra/lucandra"
	"github.com/lucandra/lucandra/query"
	"github.com/lucandra/lucandra/schema"
	"github.com/lucandra/lucandra/search"
)

// Exit statuses.
const (
	exitOK          = 0
	exitFailure     = 1
	exitUsage       = 2
	exitInterrupted = 130 // as a shell reports a process that Ctrl-C ended
)

type wrongUsage struct{ error }

func (e wrongUsage) Unwrap() error { return e.error }

// usageError marks an error that the user mends by changing the command line: exit status 2.
func usageError(err error) error { return wrongUsage{err} }

func usagef(format string, args ...any) error { return usageError(fmt.Errorf(format, args...)) }

// report prints an error with what to do next, and returns the exit status.
func (a *app) report(ctx context.Context, cmd *cobra.Command, err error) int {
	var syntax *query.SyntaxError
	switch {
	case isInterruption(ctx, err):
		a.notef("lucandra: interrupted; the last commit is intact")
		return exitInterrupted
	case errors.As(err, &syntax):
		a.reportSyntax(cmd, syntax)
		return exitUsage
	case errors.As(err, new(wrongUsage)), errors.Is(err, search.ErrBadRequest), errors.Is(err, query.ErrLimit):
		a.printError(err.Error())
		a.notef(`Run "%s --help" for its flags and examples.`, cmd.CommandPath())
		return exitUsage
	}
	a.printError(err.Error() + advice(cmd, err))
	return exitFailure
}

// isInterruption reports whether err is nothing but the effect of Ctrl-C.
func isInterruption(ctx context.Context, err error) bool {
	return ctx.Err() != nil && (errors.Is(err, ctx.Err()) || errors.Is(err, context.Cause(ctx))) && !errors.Is(err, lucandra.ErrUnknownOutcome)
}

// printError keeps a message's own lines, such as CQL to run, and indents all but the first.
func (a *app) printError(message string) {
	prefix := "lucandra: "
	for line := range strings.Lines(strings.TrimSpace(message)) {
		if line = strings.TrimSpace(line); line != "" {
			a.notef("%s%s", prefix, line)
			prefix = "  "
		}
	}
}

// advice is the next step after the library's errors, which know nothing of flags and commands.
func advice(cmd *cobra.Command, err error) string {
	switch {
	case errors.As(err, new(*schema.DocumentError)) && cmd.Flags().Lookup("skip-bad") != nil:
		return "; mend it, or pass --skip-bad to load the other records"
	case errors.Is(err, schema.ErrConflict) && cmd.Name() != "reindex":
		return `; "lucandra reindex --field NAME=TYPE" changes a field's type`
	case errors.Is(err, lucandra.ErrSnapshotExpired):
		return "; run the command again"
	case errors.Is(err, lucandra.ErrCorrupt):
		return `; repair or restore the store, or "lucandra drop" the index and load it again`
	case errors.Is(err, lucandra.ErrUnknownOutcome):
		return `; see with "lucandra stats" whether it took effect`
	case errors.Is(err, syscall.ENOSPC):
		return "; the last commit is intact, so free some space and run the command again"
	}
	return ""
}

// reportSyntax shows the part of the query around the error, with a caret under its column.
func (a *app) reportSyntax(cmd *cobra.Command, err *query.SyntaxError) {
	const around = 60 // characters shown on either side
	text := []rune(err.Text)
	at := min(max(err.Column-1, 0), len(text))
	before, after := string(text[max(at-around, 0):at]), string(text[at:min(at+around, len(text))])
	if at > around {
		before = "…" + before
	}
	if at+around < len(text) {
		after += "…"
	}
	a.notef("lucandra: syntax error at column %d: %s", err.Column, err.Message)
	a.notef("  %s%s", before, after)
	a.notef("  %s^", strings.Repeat(" ", uniseg.StringWidth(harmless(before))))
	if cmd.Flags().Lookup("plain") != nil {
		a.notef("To search for this text as it is, add --plain.")
	}
}
