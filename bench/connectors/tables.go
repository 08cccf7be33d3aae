package main

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"strconv"
	"time"

	"github.com/gocql/gocql"
	"golang.org/x/sync/errgroup"

	"github.com/lucandra/lucandra"
	"github.com/lucandra/lucandra/connector/table"
)

const (
	definition   = "(id bigint PRIMARY KEY, customer text, note text, price double, placed timestamp)"
	plainWriters = 64
)

type order struct {
	id             int64
	customer, note string
	price          float64
	placed         time.Time
}

// newOrder has a note of twelve words, most of them common.
func newOrder(i int) order {
	random := rand.NewPCG(uint64(i), 1)
	note := make([]byte, 0, 96)
	for range 12 {
		n := random.Uint64()
		note = append(strconv.AppendUint(append(note, 'w'), n>>48>>(n%14), 36), ' ')
	}
	return order{int64(i), "customer " + strconv.Itoa(i%50_000), string(note), float64(i%10_000) / 100, time.UnixMilli(1.7e12 + int64(i)*997).UTC()}
}

func (o order) appendJSON(dst []byte) []byte {
	return fmt.Appendf(dst, `{"id":%d,"customer":"%s","note":"%s","price":%v,"placed":"%s"}`, o.id, o.customer, o.note, o.price, o.placed.Format(time.RFC3339Nano))
}

func (e *experiment) tables(ctx context.Context) error {
	cluster := gocql.NewCluster(e.node)
	cluster.Keyspace = e.name
	plain, err := cluster.CreateSession()
	if err != nil {
		return err
	}
	defer plain.Close()
	ours, err := table.Open(ctx, e.url(), "ours", table.Options{})
	if err != nil {
		return err
	}
	defer ours.Close()

	var inserts, sink, selecting, scan, load reading
	unused := new(reading) // for the runs that warm up the server
	for _, step := range []struct {
		result *reading
		work   func() error
	}{
		{unused, func() error { return insertPlainly(ctx, plain, e.rows/5) }},
		{&inserts, func() error { return insertPlainly(ctx, plain, e.rows) }},
		{&sink, func() error { return e.complete(write(ctx, ours, e.rows)) }},
		{unused, func() error { return cmp.Or(e.complete(count(ctx, ours)), e.complete(selectPlainly(ctx, plain))) }},
		{&selecting, func() error { return e.complete(selectPlainly(ctx, plain)) }},
		{&scan, func() error { return e.complete(count(ctx, ours)) }},
		{&load, func() error {
			summary, err := ours.Load(ctx, e.db.Index(e.name), table.LoadOptions{})
			return e.complete(summary.Added, err)
		}},
	} {
		if *step.result, err = measure(step.work); err != nil {
			return err
		}
	}
	e.print("Table sink against 64 goroutines of inserts", "1x", sink, inserts)
	e.print("Table scan against one paged `SELECT *`", "2x, or all cores busy", scan, selecting)
	e.print("Table to index against that scan", "0.67x", load, scan)
	return nil
}

func insertPlainly(ctx context.Context, session *gocql.Session, rows int) error {
	group, ctx := errgroup.WithContext(ctx)
	for first := range plainWriters {
		group.Go(func() (err error) {
			for i := first; i < rows && err == nil; i += plainWriters {
				o := newOrder(i)
				err = session.Query("INSERT INTO plain (id, customer, note, price, placed) VALUES (?, ?, ?, ?, ?)",
					o.id, o.customer, o.note, o.price, o.placed).WithContext(ctx).Exec()
			}
			return err
		})
	}
	return group.Wait()
}

func write(ctx context.Context, to *table.Table, rows int) (int, error) {
	w, err := to.NewWriter(ctx)
	if err != nil {
		return 0, err
	}
	var source []byte
	for i := 0; i < rows && err == nil; i++ {
		source = newOrder(i).appendJSON(source[:0])
		err = w.Write(lucandra.Document{Source: source})
	}
	summary, closing := w.Close()
	return summary.Written, cmp.Or(err, closing)
}

func selectPlainly(ctx context.Context, session *gocql.Session) (rows int, err error) {
	results := session.Query("SELECT * FROM ours").WithContext(ctx).Iter()
	for o := new(order); results.Scan(&o.id, &o.customer, &o.note, &o.placed, &o.price); {
		rows++
	}
	return rows, results.Close()
}

func count(ctx context.Context, from *table.Table) (rows int, err error) {
	for _, err := range from.Scan(ctx) {
		if err != nil {
			return rows, err
		}
		rows++
	}
	return rows, nil
}
