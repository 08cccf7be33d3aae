package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/lucandra/lucandra"
)

func (a *app) listCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "list",
		Short: "List the indexes of a store",
		Long:  "Print the name of each index on a line. Names stream in the store's own order, so any number can be listed.",
		Example: `  lucandra list
  lucandra list --store cassandra://127.0.0.1/lucandra | sort`,
		Args: noArguments,
		RunE: a.withDB(func(ctx context.Context, db *lucandra.DB, _ []string) error {
			out := a.dataOutput()
			listed, err := listIndexes(ctx, db, out, asJSON)
			if listed == 0 && err == nil {
				a.notef(`There are no indexes in %s; "lucandra index FILE" makes one.`, a.storeName())
			}
			return errors.Join(err, out.Flush())
		}),
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, `print each index as {"index": NAME}, which keeps control characters in names`)
	return cmd
}

func listIndexes(ctx context.Context, db *lucandra.DB, out *bufio.Writer, asJSON bool) (listed int, err error) {
	for name, err := range db.Indexes(ctx) {
		if err != nil {
			return listed, err
		}
		if listed++; asJSON {
			err = writeJSON(out, map[string]string{"index": name})
		} else {
			_, err = fmt.Fprintln(out, harmless(name))
		}
		if err != nil {
			return listed, err
		}
	}
	return listed, nil
}
