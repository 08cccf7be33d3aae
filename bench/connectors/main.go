// Command connectors measures the table and Pulsar connectors against plain use of their drivers, and
// prints the ratios as a Markdown table.
//
//	go run ./bench/connectors --cassandra 127.0.0.1:9042 --pulsar pulsar://127.0.0.1:6650 --rows 1000000
//
// It makes a keyspace on a one-node cluster and a topic. It drops the keyspace and unsubscribes at the end.
package main

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"flag"
	"fmt"
	"strings"

	"github.com/lucandra/lucandra"
	"github.com/lucandra/lucandra/bench/internal/program"
	"github.com/lucandra/lucandra/internal/cql"
)

// experiment is a run's settings and connections.
type experiment struct {
	node, broker, store string
	rows                int
	name                string // of the keyspace, the topic and the indexes
	db                  *lucandra.DB
}

func main() {
	e := experiment{name: "bench_" + strings.ToLower(rand.Text()[:12])}
	flag.StringVar(&e.node, "cassandra", "127.0.0.1:9042", "the `HOST:PORT` of a one-node cluster")
	flag.StringVar(&e.broker, "pulsar", "", "a broker's `URL`; without it the Pulsar sink is left out")
	flag.StringVar(&e.store, "store", "", "the `STORE` for the indexes (default the run's keyspace)")
	flag.IntVar(&e.rows, "rows", 200_000, "how many rows and messages")
	flag.Parse()
	program.Run("connectors", e.run)
}

func (e *experiment) url() string { return cql.Scheme + e.node + "/" + e.name }

func (e *experiment) run(ctx context.Context) (err error) {
	session, err := cql.Connect(ctx, e.url()+"?timeout=1m", cql.Options{})
	if err != nil {
		return err
	}
	defer session.Close()
	defer func() { err = errors.Join(err, session.Query("DROP KEYSPACE IF EXISTS "+e.name).Exec()) }()
	create := func(table string) string { return "CREATE TABLE " + e.name + "." + table + " " + definition }
	if err := session.CreateTables(ctx, create("plain"), create("ours")); err != nil {
		return err
	}
	if e.db, err = lucandra.Open(ctx, cmp.Or(e.store, e.url()), lucandra.WithCacheSize(128<<20)); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, e.db.Index(e.name).Drop(context.WithoutCancel(ctx)), e.db.Close()) }()
	if err := e.db.Index(e.name).Declare(ctx, nil); err != nil { // The store's tables are made before any timing.
		return err
	}

	fmt.Printf("| %d rows | Ours, a second | Baseline, a second | Speed | Target | Machine busy | Peak heap by half, MiB |\n", e.rows)
	fmt.Println("|---|--:|--:|--:|---|--:|--:|")
	if err := e.tables(ctx); err != nil || e.broker == "" {
		return err
	}
	return e.stream(ctx)
}

func (e *experiment) print(work, target string, ours, baseline reading) {
	rate := func(r reading) float64 { return float64(e.rows) / r.elapsed.Seconds() }
	fmt.Printf("| %s | %.0f | %.0f | %.2fx | %s | %.0f%% | %d, %d |\n",
		work, rate(ours), rate(baseline), rate(ours)/rate(baseline), target, 100*ours.busy, ours.heap[0]>>20, ours.heap[1]>>20)
}

// complete guards against timing a run that lost rows.
func (e *experiment) complete(count int, err error) error {
	if err == nil && count != e.rows {
		return fmt.Errorf("got %d rows, want %d", count, e.rows)
	}
	return err
}
