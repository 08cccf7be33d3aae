package main

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"runtime"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/lucandra/lucandra"
	"github.com/lucandra/lucandra/internal/spool"
	"github.com/lucandra/lucandra/schema"
	"github.com/lucandra/lucandra/store"
)

const (
	spoolMemory = 32 << 20
	// An index's documents up to this size are handed to one of several workers, because small
	// commits mostly wait for the store. A larger index streams through a writer on all cores.
	smallIndex = 256 << 10
	minWorkers = 16
	// recordOverhead is the memory of a held document beside its text.
	recordOverhead = 128
)

// splitLoad sends each document to the index that a prefix and one of its fields name. It sorts the
// input by index, so that each gets one commit and only a few are open at a time.
type splitLoad struct {
	db            *lucandra.DB
	prefix, field string
	options       lucandra.WriterOptions

	mu      sync.Mutex // guards what follows, and calls of options.OnBad
	summary lucandra.Summary
	indexes int
}

func (l *splitLoad) run(ctx context.Context, docs documentStream, bar *progress) error {
	defer bar.clear()
	sorted := spool.New(spoolMemory)
	defer sorted.Close()
	total, err := l.sort(docs, sorted)
	if err != nil {
		return err
	}
	if onBad := l.options.OnBad; onBad != nil {
		l.options.OnBad = func(bad error) error {
			l.mu.Lock()
			defer l.mu.Unlock()
			return onBad(bad)
		}
	} else if err := eachIndex(ctx, sorted, l.validate); err != nil {
		return err
	}
	committed := 0
	err = eachIndex(ctx, sorted, func(ctx context.Context, name string, small bool, docs documentStream) error {
		options := l.options
		if small {
			options.Threads = 1
		}
		summary, err := commit(ctx, l.db.Index(name), options, docs)
		if err != nil {
			return fmt.Errorf("index %q: %w", name, err)
		}
		l.mu.Lock()
		defer l.mu.Unlock()
		l.add(summary)
		committed += summary.Added + summary.Replaced + summary.Stale + summary.Skipped
		bar.update(int64(committed), int64(total))
		return nil
	})
	if err != nil && l.indexes > 0 {
		return fmt.Errorf("stopped after committing %s: %w", quantity(l.indexes, "index", "indexes"), err)
	}
	return err
}

func (l *splitLoad) add(summary lucandra.Summary) {
	l.indexes++
	l.summary.Added += summary.Added
	l.summary.Replaced += summary.Replaced
	l.summary.Deleted += summary.Deleted
	l.summary.Stale += summary.Stale
	l.summary.Skipped += summary.Skipped
}

// sort spools the documents under their indexes' names, and counts them.
func (l *splitLoad) sort(docs documentStream, sorted *spool.Spool) (count int, err error) {
	for doc, err := range docs {
		var name string
		if err == nil {
			name, err = l.indexOf(doc)
		}
		if err == nil {
			count++
			err = sorted.Add(spool.Record{Key: name, Document: doc})
		} else if l.options.OnBad != nil && isBadRecord(err) {
			l.summary.Skipped++
			err = l.options.OnBad(err)
		}
		if err != nil {
			return 0, err
		}
	}
	return count, nil
}

func (l *splitLoad) indexOf(doc lucandra.Document) (string, error) {
	raw, _ := schema.Member(doc.Source, l.field)
	value, isString := schema.Unquote(raw)
	if !isString && len(raw) > 0 && raw[0] != '{' && raw[0] != '[' && string(raw) != "null" {
		value = raw
	}
	name := l.prefix + string(value)
	err := store.CheckIndexName(name)
	if len(value) == 0 {
		err = fmt.Errorf("--index-by needs one string or number in the field %q", l.field)
	}
	if err != nil {
		return "", &schema.DocumentError{Place: doc.Place, ID: doc.ID, Err: err}
	}
	return name, nil
}

// validate finds what would make an index's commit fail, before any index has had its own.
func (l *splitLoad) validate(ctx context.Context, name string, _ bool, docs documentStream) error {
	snapshot, err := l.db.Index(name).Snapshot(ctx)
	if err != nil {
		return err
	}
	declared, err := schemaOf(l.options.Fields)
	if err != nil {
		return err
	}
	fields, err := snapshot.Schema().Merge(declared)
	if err != nil {
		return fmt.Errorf("index %q: %w", name, err)
	}
	mapper := schema.NewMapper(fields)
	for doc, err := range docs {
		if err == nil {
			_, err = mapper.Map(&doc)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// eachIndex calls visit with the documents of each index. Calls for small indexes run at the same time.
func eachIndex(ctx context.Context, sorted *spool.Spool, visit func(ctx context.Context, name string, small bool, docs documentStream) error) error {
	workers, ctx := errgroup.WithContext(ctx)
	workers.SetLimit(max(minWorkers, runtime.GOMAXPROCS(0)))
	next, stop := iter.Pull2(sorted.All())
	defer stop()
	record, failure, more := next()
	for more && failure == nil && ctx.Err() == nil {
		name := record.Key
		inIndex := func() bool { return more && failure == nil && record.Key == name }
		var held []lucandra.Document
		for size := 0; inIndex() && size < smallIndex; record, failure, more = next() {
			held, size = append(held, record.Document), size+len(record.Source)+len(record.ID)+recordOverhead
		}
		if failure == nil && !inIndex() {
			workers.Go(func() error { return visit(ctx, name, true, stream(held, nil)) })
			continue
		}
		rest := func(yield func(lucandra.Document, error) bool) {
			for ; inIndex(); record, failure, more = next() {
				if !yield(record.Document, nil) {
					return
				}
			}
			if failure != nil {
				yield(lucandra.Document{}, failure)
			}
		}
		if err := visit(ctx, name, false, stream(held, rest)); err != nil {
			failure = err
		}
	}
	// Handed to the group, the error stops the workers, and yields to an earlier one of theirs.
	stopped := cmp.Or(failure, ctx.Err())
	workers.Go(func() error { return stopped })
	return workers.Wait()
}

// stream yields some documents and then those of rest, which may be nil.
func stream(first []lucandra.Document, rest documentStream) documentStream {
	return func(yield func(lucandra.Document, error) bool) {
		for _, doc := range first {
			if !yield(doc, nil) {
				return
			}
		}
		if rest != nil {
			rest(yield)
		}
	}
}
