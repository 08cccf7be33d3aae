package main

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"

	"github.com/lucandra/lucandra"
)

func (e *experiment) smallPut(ctx context.Context) ([]result, error) {
	return e.compare(ctx, "One `Put` to a small index, against a bare transaction", "At most 3x",
		putter(e.newIndex(), e.samples), e.bare.transact)
}

// concurrentPuts has one goroutine make the bare transactions, since rivals on one row only slow each other.
func (e *experiment) concurrentPuts(ctx context.Context) ([]result, error) {
	// Making up a message takes as long as indexing it, and is no part of a Put.
	messages := make([][]byte, e.puts)
	for i := range messages {
		messages[i] = message(i)
	}
	// The two take turns, so that a drift in the machine's speed affects them alike.
	const turns = 7
	var ours, bare [turns]float64
	for turn := range turns {
		ix := e.newIndex()
		var err error
		if bare[turn], err = rate(ctx, 1, 2*e.samples, e.bare.transact); err != nil {
			return nil, err
		}
		ours[turn], err = rate(ctx, e.goroutines, e.puts, func(ctx context.Context, i int) error {
			return ix.Put(ctx, strconv.Itoa(i), messages[i])
		})
		// Merging leaves no background work to slow the next bare transactions.
		if err = cmp.Or(err, ix.Merge(ctx)); err != nil {
			return nil, err
		}
	}
	slices.Sort(ours[:])
	slices.Sort(bare[:])
	work := fmt.Sprintf("`Put`s from %d goroutines to one index, against bare transactions on one row", e.goroutines)
	return []result{ratio(work, "%.0f/s", ours[turns/2], bare[turns/2], "At least 20x")}, nil
}

// largePut writes through a database that has cached nothing of the index.
func (e *experiment) largePut(ctx context.Context) ([]result, error) {
	name, url := e.largeIndex, cmp.Or(e.largeStore, e.store)
	if name == "" {
		ix := e.newIndex()
		if err := load(ctx, ix, firstSeeds(e.documents)); err != nil {
			return nil, err
		}
		name, url = ix.Name(), e.store
	}
	documents, total, err := sampleDocuments(ctx, url, name, e.samples)
	if err != nil {
		return nil, err
	}
	db, err := lucandra.Open(ctx, url)
	if err != nil {
		return nil, err
	}
	defer db.Close()
	put := func(ctx context.Context, i int) error {
		_, err := db.Index(name).Apply(ctx, lucandra.Op{Document: documents[i%len(documents)]})
		return err
	}
	work := fmt.Sprintf("One `Put` replacing one of %d documents, against a bare transaction", total)
	return e.compare(ctx, work, "At most 10x", put, e.bare.transact)
}

// sampleDocuments draws documents evenly from a whole index, in random order.
func sampleDocuments(ctx context.Context, url, name string, count int) (sample []lucandra.Document, total int, err error) {
	db, err := lucandra.Open(ctx, url)
	if err != nil {
		return nil, 0, err
	}
	defer db.Close()
	snapshot, err := db.Index(name).Snapshot(ctx)
	if err != nil {
		return nil, 0, err
	}
	random := rand.New(rand.NewPCG(1, 0))
	for document, err := range snapshot.Documents(ctx, nil) {
		if err != nil {
			return nil, 0, err
		}
		total++
		slot := random.IntN(total)
		if slot >= count {
			continue
		}
		if len(sample) < count {
			sample = append(sample, lucandra.Document{})
			sample[len(sample)-1] = sample[slot]
		}
		document.Source, document.Revision = bytes.Clone(document.Source), 0
		sample[slot] = document
	}
	if total == 0 {
		return nil, 0, fmt.Errorf("index %q has no documents", name)
	}
	return sample, total, nil
}
