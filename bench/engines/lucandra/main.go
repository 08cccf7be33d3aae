// Command lucandra puts Lucandra behind the benchmark's engine contract, through its public API.
//
// LUCANDRA_STORE keeps the index there instead of in DIR, LUCANDRA_CACHE_MB sets the cache's size,
// LUCANDRA_INFER=1 declares no field types, and LUCANDRA_PROFILE names a file for a CPU profile.
package main

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strconv"

	"github.com/lucandra/lucandra"
	"github.com/lucandra/lucandra/bench/internal/program"
)

const usage = "usage: index CORPUS DIR THREADS | index-segmented CORPUS DIR REPLACEMENTS | optimize DIR | query DIR | threads DIR QUERIES"

func main() {
	program.Run("lucandra", func(ctx context.Context) error { return run(ctx, os.Args[1:]) })
}

func run(ctx context.Context, args []string) error {
	switch {
	case len(args) == 4 && args[0] == "index":
		threads, err := strconv.Atoi(args[3])
		if err != nil {
			return err
		}
		return withIndex(ctx, args[2], func(ix *lucandra.Index) error { return load(ctx, ix, args[1], threads) })
	case len(args) == 4 && args[0] == "index-segmented":
		return withIndex(ctx, args[2], func(ix *lucandra.Index) error { return loadSegmented(ctx, ix, args[1], args[3]) }, lucandra.WithManualMerge())
	case len(args) == 2 && args[0] == "optimize":
		return withIndex(ctx, args[1], func(ix *lucandra.Index) error { return ix.Merge(ctx) })
	case len(args) == 2 && args[0] == "query":
		return withIndex(ctx, args[1], func(ix *lucandra.Index) error { return serve(ctx, ix, os.Stdin, os.Stdout) })
	case len(args) == 3 && args[0] == "threads":
		return withIndex(ctx, args[1], func(ix *lucandra.Index) error { return compareThreads(ctx, ix, args[2]) })
	}
	return errors.New(usage)
}

func withIndex(ctx context.Context, dir string, work func(*lucandra.Index) error, options ...lucandra.Option) error {
	location, name := dir, "default"
	if elsewhere := os.Getenv("LUCANDRA_STORE"); elsewhere != "" {
		path, err := filepath.Abs(dir)
		if err != nil {
			return err
		}
		location, name = elsewhere, path
	}
	if text := os.Getenv("LUCANDRA_CACHE_MB"); text != "" {
		megabytes, err := strconv.ParseInt(text, 10, 64)
		if err != nil {
			return err
		}
		options = append(options, lucandra.WithCacheSize(megabytes<<20))
	}
	db, err := lucandra.Open(ctx, location, options...)
	if err != nil {
		return err
	}
	return errors.Join(work(db.Index(name)), db.Close())
}
