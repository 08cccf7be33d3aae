package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/lucandra/lucandra"
	"github.com/lucandra/lucandra/query"
	"github.com/lucandra/lucandra/search"
)

type deleteFlags struct {
	query         string
	defaultFields []string
	yes           bool
}

func (a *app) deleteCommand() *cobra.Command {
	var f deleteFlags
	cmd := &cobra.Command{
		Use:   "delete {ID... | --query QUERY}",
		Short: "Delete documents by id or by query",
		Long: `Delete documents in one commit. With --query it shows how many match and asks first, and
refuses a query on a field that no document has.`,
		Example: `  lucandra delete m1 m2
  lucandra delete --query 'date:<2020-01-01 AND tags:draft'
  lucandra delete --query 'from:spammer' --yes`,
		Annotations:       takesText,
		ValidArgsFunction: cobra.NoFileCompletions,
		Args: func(_ *cobra.Command, ids []string) error {
			if (len(ids) > 0) == (f.query != "") {
				return errors.New("delete needs either ids or --query; put quotes around a query of several words")
			}
			return nil
		},
		RunE: a.withIndex(func(ctx context.Context, ix *lucandra.Index, ids []string) error {
			if len(ids) == 0 {
				return a.deleteByQuery(ctx, ix, f)
			}
			return a.deleteByID(ctx, ix, ids)
		}),
	}
	cmd.Flags().StringVar(&f.query, "query", "", "delete the documents that match `QUERY`")
	a.defaultFieldFlag(cmd, &f.defaultFields)
	cmd.Flags().BoolVar(&f.yes, "yes", false, "do not ask")
	return cmd
}

func (a *app) deleteByID(ctx context.Context, ix *lucandra.Index, ids []string) error {
	deleted, err := ix.Delete(ctx, ids...)
	if err != nil {
		return err
	}
	absent := ""
	if deleted < len(ids) {
		absent = fmt.Sprintf("; %s not there", quantity(len(ids)-deleted, "id was", "ids were"))
	}
	a.notef("Deleted %s%s.", documents(deleted), absent)
	return nil
}

func (a *app) deleteByQuery(ctx context.Context, ix *lucandra.Index, f deleteFlags) error {
	q, err := query.Parse(f.query)
	if err != nil {
		return err
	}
	found, err := ix.Run(ctx, &search.Request{Query: q, DefaultFields: f.defaultFields})
	if err != nil {
		return err
	}
	if len(found.UnknownFields) > 0 {
		return fmt.Errorf("nothing was deleted: %s", describeUnknown(found.UnknownFields[0]))
	}
	deleted := 0
	if found.Total > 0 || f.yes { // Matches that look expired here are not in the total.
		if !f.yes {
			if err := a.confirm(ctx, fmt.Sprintf("delete %s from %q", documents(found.Total), ix.Name())); err != nil {
				return err
			}
		}
		if deleted, err = ix.DeleteByQuery(ctx, q, f.defaultFields...); err != nil {
			return err
		}
	}
	a.notef("Deleted %s.", documents(deleted))
	return nil
}
