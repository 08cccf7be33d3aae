package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/lucandra/lucandra"
)

func (a *app) checkCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "check",
		Short: "Verify every stored row",
		Long: `Read every index of the store, or only the one that --index names, and verify every checksum and
cross-reference. Damage gives exit status 1.`,
		Example: `  lucandra check
  lucandra check --index inbox-42`,
		Args: noArguments,
	}
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if cmd.Flags().Changed("index") {
			return a.withIndex(a.check)(cmd, args)
		}
		return a.withDB(a.checkAll)(cmd, args)
	}
	return cmd
}

func (a *app) check(ctx context.Context, ix *lucandra.Index, args []string) error {
	return a.maintain("Checking", "Found no damage in", func(ctx context.Context, ix *lucandra.Index, progress lucandra.Progress) error {
		return ix.Check(ctx, progress)
	})(ctx, ix, args)
}

// checkAll goes on past damage, so that one run names all of it.
func (a *app) checkAll(ctx context.Context, db *lucandra.DB, args []string) error {
	var all, damaged int
	for name, err := range db.Indexes(ctx) {
		if all++; err == nil {
			err = a.check(ctx, db.Index(name), args)
		}
		if errors.Is(err, lucandra.ErrCorrupt) {
			damaged++
			a.printError(err.Error())
		} else if err != nil {
			return err
		}
	}
	switch {
	case all == 0:
		return fmt.Errorf("no index in %s; choose another --store", a.storeName())
	case damaged > 0:
		return fmt.Errorf("%w: %d of the %d checked", lucandra.ErrCorrupt, damaged, all)
	case all > 1:
		a.notef("Found no damage in any of %s.", quantity(all, "index", "indexes"))
	}
	return nil
}
