// Command realtime measures small writes and searches against bare statements on the same Cassandra
// node, and prints the ratios as a Markdown table.
//
//	go run ./bench/realtime --store cassandra://127.0.0.1/realtime --large-index corpus
//
// It drops the indexes that it makes, except the one-message indexes, which the next run reuses.
package main

import (
	"context"
	"crypto/rand"
	"errors"
	"flag"
	"fmt"
	"strings"

	"github.com/lucandra/lucandra"
	"github.com/lucandra/lucandra/bench/internal/program"
)

type settings struct {
	store, rows, largeIndex, largeStore string
	samples, goroutines, puts, inbox    int
	fewIndexes, manyIndexes             int
	documents, replacements             int
}

// experiment is a run's settings and connections.
type experiment struct {
	settings
	db      *lucandra.DB
	bare    *bareRow
	scratch []*lucandra.Index
}

// result is one line of the table.
type result struct{ work, ours, baseline, ratio, target string }

var measurements = []struct {
	name    string
	measure func(*experiment, context.Context) ([]result, error)
}{
	{"put", (*experiment).smallPut},
	{"throughput", (*experiment).concurrentPuts},
	{"replace", (*experiment).largePut},
	{"inbox", (*experiment).inboxSearch},
	{"indexes", (*experiment).manyInboxes},
	{"churn", (*experiment).churn},
}

func main() {
	var s settings
	flag.StringVar(&s.store, "store", "cassandra://127.0.0.1/realtime", "a keyspace for the benchmark, on one node")
	flag.StringVar(&s.rows, "rows", "put,throughput,replace,inbox,indexes,churn", "what to measure")
	flag.StringVar(&s.largeIndex, "large-index", "", "replace: an existing index, some of whose documents are put again unchanged; without it, one of --documents is made")
	flag.StringVar(&s.largeStore, "large-store", "", "replace: the store of --large-index, if it is not --store")
	flag.IntVar(&s.samples, "samples", 1000, "calls behind each median")
	flag.IntVar(&s.goroutines, "goroutines", 256, "throughput: concurrent writers")
	flag.IntVar(&s.puts, "puts", 50_000, "throughput: puts in all")
	flag.IntVar(&s.inbox, "inbox", 1000, "inbox: messages")
	flag.IntVar(&s.fewIndexes, "few-indexes", 10_000, "indexes: the smaller count")
	flag.IntVar(&s.manyIndexes, "many-indexes", 30_000, "indexes: the larger count; the full size is 1000000")
	flag.IntVar(&s.documents, "documents", 100_000, "churn: documents in the index")
	flag.IntVar(&s.replacements, "replacements", 5000, "churn: single replacements; the full size is 100000")
	flag.Parse()

	program.Run("realtime", func(ctx context.Context) error { return run(ctx, s) })
}

func run(ctx context.Context, s settings) (err error) {
	if min(s.samples, s.goroutines, s.puts, s.inbox, s.fewIndexes, s.manyIndexes-s.fewIndexes, s.documents, s.replacements) < 1 {
		return errors.New("every size must be positive, and --many-indexes above --few-indexes")
	}
	e := &experiment{settings: s}
	if e.db, err = lucandra.Open(ctx, s.store); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, e.dropScratch(context.WithoutCancel(ctx)), e.db.Close()) }()
	if e.bare, err = newBareRow(ctx, s.store); err != nil {
		return err
	}
	defer e.bare.session.Close()
	if err := e.warmUp(ctx); err != nil {
		return err
	}
	fmt.Println("| Work | Lucandra | Baseline | Ratio | Target |\n|---|--:|--:|--:|---|")
	for name := range strings.SplitSeq(s.rows, ",") {
		if err := e.report(ctx, name); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	return nil
}

func (e *experiment) report(ctx context.Context, name string) error {
	for _, m := range measurements {
		if m.name == name {
			results, err := m.measure(e, ctx)
			for _, r := range results {
				fmt.Printf("| %s | %s | %s | %s | %s |\n", r.work, r.ours, r.baseline, r.ratio, r.target)
			}
			return err
		}
	}
	return errors.New("no such row; see --help")
}

// newIndex returns an index that is dropped at the end of the run.
func (e *experiment) newIndex() *lucandra.Index {
	e.scratch = append(e.scratch, e.db.Index("realtime-"+rand.Text()))
	return e.scratch[len(e.scratch)-1]
}

func (e *experiment) dropScratch(ctx context.Context) (err error) {
	for _, ix := range e.scratch {
		if dropErr := ix.Drop(ctx); !errors.Is(dropErr, lucandra.ErrNotFound) {
			err = errors.Join(err, dropErr)
		}
	}
	return err
}
