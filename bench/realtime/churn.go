package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"strconv"
	"time"

	"github.com/lucandra/lucandra"
	"github.com/lucandra/lucandra/internal/cql"
)

// churn compares an index that has been through many commits with a fresh load of the same documents.
func (e *experiment) churn(ctx context.Context) ([]result, error) {
	worn, fresh, seeds := e.newIndex(), e.newIndex(), firstSeeds(e.documents)
	if err := load(ctx, worn, seeds); err != nil {
		return nil, err
	}
	if err := e.wear(ctx, worn.Name(), seeds); err != nil {
		return nil, err
	}
	if err := load(ctx, fresh, seeds); err != nil {
		return nil, err
	}
	// Held snapshots leave out the read of the manifest, which would hide the queries' own time.
	var passes [2]call
	var space [2]float64
	for i, ix := range []*lucandra.Index{worn, fresh} {
		if err := e.sweep(ctx, ix.Name()); err != nil {
			return nil, err
		}
		snapshot, err := ix.Snapshot(ctx)
		if err != nil {
			return nil, err
		}
		passes[i] = func(ctx context.Context, _ int) error {
			for _, text := range queries {
				if _, err := snapshot.Search(ctx, text); err != nil {
					return err
				}
			}
			return nil
		}
		if space[i], err = e.storedMegabytes(ctx, ix.Name()); err != nil {
			return nil, err
		}
	}
	work := fmt.Sprintf("After %d single replacements in %d documents, against a fresh load: ", e.replacements, e.documents)
	results, err := e.compare(ctx, work+"queries", "At most 2x", passes[0], passes[1])
	return append(results, ratio(work+"space after a sweep", "%.1f MB", space[0], space[1], "At most 2x")), err
}

// wear replaces random documents, one in each commit, and notes their new seeds.
func (e *experiment) wear(ctx context.Context, name string, seeds []int) error {
	db, err := lucandra.Open(ctx, e.store)
	if err != nil {
		return err
	}
	defer db.Close()
	random := rand.New(rand.NewPCG(2, 0))
	_, err = rate(ctx, 1, e.replacements, func(ctx context.Context, i int) error {
		id := random.IntN(len(seeds))
		seeds[id] = len(seeds) + i
		return db.Index(name).Put(ctx, strconv.Itoa(id), message(seeds[id]))
	})
	return err
}

// sweep does what two grace periods of waiting would: it raises the fence past every candidate.
func (e *experiment) sweep(ctx context.Context, name string) error {
	const grace = 10 * time.Millisecond
	db, err := lucandra.Open(ctx, e.store, lucandra.WithGracePeriod(grace))
	if err != nil {
		return err
	}
	defer db.Close()
	for range 3 {
		time.Sleep(2 * grace)
		if err := db.Index(name).GC(ctx); err != nil {
			return err
		}
	}
	return nil
}

// storedMegabytes adds up the rows that Cassandra holds for an index, listed or not, and its manifest.
func (e *experiment) storedMegabytes(ctx context.Context, name string) (float64, error) {
	manifest, err := e.db.Store().Manifest(ctx, name)
	if err != nil {
		return 0, err
	}
	session, size := e.bare.session, len(manifest.Data)
	rows := session.Query("SELECT data FROM "+cql.Quote(session.Keyspace)+".lucandra_rows WHERE index_name = ? ALLOW FILTERING", name).
		WithContext(ctx).PageSize(32).Iter()
	for data := []byte(nil); rows.Scan(&data); {
		size += len(data)
	}
	return float64(size) / 1e6, rows.Close()
}
