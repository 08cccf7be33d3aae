package table

import (
	"context"
	"fmt"
	"iter"
	"math/big"
	"runtime"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/lucandra/lucandra/schema"
)

// rangesPerReader evens out the work when partitions differ in size.
const rangesPerReader = 4

// batch is the documents of about one page, packed so that they cost no allocation each.
type batch struct {
	ids, sources []byte
	docs         []packed
}

type packed struct {
	idEnd, sourceEnd int
	expires          time.Time
}

// Scan yields every document of the table, in no order, reading token ranges in parallel at quorum.
// A document's Source is valid until the next step. A *schema.DocumentError is about one document, and
// the scan goes on; any other error ends it.
func (t *Table) Scan(ctx context.Context) iter.Seq2[schema.Document, error] {
	return func(yield func(schema.Document, error) bool) {
		ctx, cancel := context.WithCancel(ctx)
		readers := min(max(2*runtime.GOMAXPROCS(0), 8), 32)
		batches := make(chan *batch, readers/2)
		spare := sync.Pool{New: func() any { return new(batch) }}
		var failure error
		go func() {
			defer close(batches)
			failure = t.readRanges(ctx, readers, batches, &spare)
		}()
		defer func() {
			cancel()
			for range batches {
			}
		}()
		origin := t.Name()
		for b := range batches {
			ids, from := string(b.ids), packed{}
			for _, to := range b.docs {
				source := b.sources[from.sourceEnd:to.sourceEnd:to.sourceEnd]
				if !yield(t.document(origin, ids[from.idEnd:to.idEnd], source, to.expires)) {
					return
				}
				from = to
			}
			b.ids, b.sources, b.docs = b.ids[:0], b.sources[:0], b.docs[:0]
			spare.Put(b)
		}
		if failure != nil {
			yield(schema.Document{}, fmt.Errorf("scan %s: %w", origin, failure))
		}
	}
}

func (t *Table) readRanges(ctx context.Context, readers int, batches chan<- *batch, spare *sync.Pool) error {
	ranges, err := t.ranges(ctx, readers*rangesPerReader)
	if err != nil {
		return err
	}
	group, ctx := errgroup.WithContext(ctx)
	for range readers {
		b := spare.Get().(*batch)
		documents := assembler{table: t, emit: func(id, source []byte, expires time.Time) {
			b.ids, b.sources = append(b.ids, id...), append(b.sources, source...)
			b.docs = append(b.docs, packed{len(b.ids), len(b.sources), expires})
		}}
		send := func() error {
			select {
			case batches <- b:
				b = spare.Get().(*batch)
				return nil
			case <-ctx.Done():
				return ctx.Err()
			}
		}
		pages := pager{table: t, row: documents.add, endOfPage: send}
		group.Go(func() error {
			for s := range ranges {
				if err := pages.read(ctx, s); err != nil {
					return err
				}
				documents.flush()
			}
			return send()
		})
	}
	return group.Wait()
}

// ranges returns statements that together select the whole table. A partitioner whose tokens are not
// numbers gets one.
func (t *Table) ranges(ctx context.Context, count int) (<-chan statement, error) {
	partitioner, err := t.names(ctx, "SELECT partitioner FROM system.local")
	if err != nil {
		return nil, err
	}
	statements := make(chan statement, count)
	defer close(statements)
	all := "SELECT " + t.selection + " FROM " + t.quoted()
	bound, step := new(big.Int), big.NewInt(1)
	switch name := strings.Join(partitioner, ""); {
	case strings.HasSuffix(name, "Murmur3Partitioner"):
		bound.Neg(bound.Lsh(step, 63))
		step.Lsh(step, 64)
	case strings.HasSuffix(name, "RandomPartitioner"):
		step.Lsh(step, 127)
	default:
		statements <- statement{text: all}
		return statements, nil
	}
	step.Div(step, big.NewInt(int64(count)))
	for i := range count {
		var conditions []string
		var values []any
		if i > 0 {
			conditions, values = append(conditions, t.token()+" > ?"), append(values, tokenValue(bound))
		}
		if bound = new(big.Int).Add(bound, step); i < count-1 {
			conditions, values = append(conditions, t.token()+" <= ?"), append(values, tokenValue(bound))
		}
		statements <- statement{all + " WHERE " + strings.Join(conditions, " AND "), values}
	}
	return statements, nil
}

// tokenValue keeps a bigint token from the driver's conversion of big.Int, which drops leading zeros.
func tokenValue(token *big.Int) any {
	if token.IsInt64() {
		return token.Int64()
	}
	return token
}
