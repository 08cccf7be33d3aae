package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/lucandra/lucandra"
	"github.com/lucandra/lucandra/demo"
	"github.com/lucandra/lucandra/internal/web"
)

// demoIndex keeps the demo's bookmarks apart from the files that a newcomer loads next.
const demoIndex = "bookmarks"

func (a *app) demoCommand() *cobra.Command {
	var address string
	cmd := &cobra.Command{
		Use:   "demo",
		Short: "Serve a searchable bookmark site",
		Long: `Serve a small bookmark site on this machine. It uses the index "bookmarks" unless --index names
another. If the index does not exist, it is made from the built-in bookmarks. Changes are kept in
the store, where the other commands see them too.`,
		Example: `  lucandra demo
  lucandra demo --index links --listen 127.0.0.1:8000
  lucandra demo --store cassandra://127.0.0.1/lucandra`,
		Args: noArguments,
		PreRun: func(cmd *cobra.Command, _ []string) {
			if !cmd.Flag("index").Changed {
				a.indexName = demoIndex
			}
		},
		RunE: a.withDB(func(ctx context.Context, db *lucandra.DB, _ []string) error {
			return a.demo(ctx, db.Index(a.indexName), address)
		}),
	}
	cmd.Flags().StringVar(&address, "listen", "127.0.0.1:8080", "listen on this loopback `ADDR`; port 0 picks a free one")
	return cmd
}

func (a *app) demo(ctx context.Context, ix *lucandra.Index, address string) error {
	listener, err := web.Listen(address)
	if err != nil {
		return err
	}
	defer listener.Close()
	if !web.IsLoopback(listener.Addr()) {
		return usagef(`the demo has no login, so --listen must be a loopback address such as 127.0.0.1:8080; "lucandra serve" can face a network`)
	}
	seeded, err := demo.Seed(ctx, ix)
	if err != nil {
		return err
	}
	if seeded > 0 {
		a.notef("Loaded %d bookmarks into %q in %s. Other commands reach them with that --index.", seeded, ix.Name(), a.storeName())
	}
	a.notef("Open http://%s in a browser. Ctrl-C stops the demo.", listener.Addr())
	return web.Serve(ctx, listener, demo.Handler(ix))
}
