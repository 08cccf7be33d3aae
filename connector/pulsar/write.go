package pulsar

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/lucandra/lucandra"
	"github.com/lucandra/lucandra/connector/table"
	"github.com/lucandra/lucandra/schema"
)

// write makes a batch durable in the targets, and marks the records that they refuse.
func (s *Sink) write(ctx context.Context, b *batch) error {
	records := make([]*record, 0, len(b.records))
	for i := range b.records {
		if b.records[i].bad == nil {
			records = append(records, &b.records[i])
		}
	}
	switch {
	case len(records) == 0:
		return nil
	case s.options.Table == nil:
		return s.writeIndex(ctx, records)
	}
	if err := s.followColumns(ctx, records); err != nil {
		return err
	}
	if err := s.writeTable(ctx, records); err != nil || s.options.Index == nil {
		return err
	}
	return s.indexRows(ctx, records)
}

// each calls do for many records at once. A *schema.DocumentError marks the record, and any other error
// stops the rest.
func each(ctx context.Context, records []*record, do func(context.Context, *record) error) error {
	group, ctx := errgroup.WithContext(ctx)
	var next atomic.Int64
	for range min(len(records), table.WritesInFlight) {
		group.Go(func() error {
			ctx, cancel := context.WithCancel(ctx) // A shared context would be one lock for all.
			defer cancel()
			for i := next.Add(1) - 1; i < int64(len(records)); i = next.Add(1) - 1 {
				err := do(ctx, records[i])
				if _, bad := errors.AsType[*schema.DocumentError](err); bad {
					records[i].bad = err
				} else if err != nil {
					return err
				}
			}
			return nil
		})
	}
	return group.Wait()
}

// followColumns reads the table's definition after the records have arrived, so that a field is dropped
// only if it had no column when it was published.
func (s *Sink) followColumns(ctx context.Context, records []*record) error {
	err := s.persist(ctx, "read the table's definition", func() error {
		known := s.table.Load()
		fresh, err := known.Refresh(ctx)
		if err != nil || fresh == known {
			return err
		}
		if err = s.declareFields(ctx, fresh); err == nil {
			s.logger.Info("the table has new columns", "table", fresh.Name())
			s.table.Store(fresh)
		}
		return err
	})
	if err != nil {
		return err
	}
	to := s.table.Load()
	for _, r := range records {
		if r.table != to {
			if r.bad = r.convert(to); r.bad != nil {
				continue
			}
		}
		s.counters.dropped.Add(int64(len(r.change.Dropped)))
		for _, name := range s.dropped.Drop(r.change.Dropped) {
			s.logger.Warn("dropping a field that the table has no column for", "field", name)
		}
	}
	return nil
}

func (s *Sink) writeTable(ctx context.Context, records []*record) error {
	return s.persist(ctx, "write to the table", func() error {
		return each(ctx, records, func(ctx context.Context, r *record) error {
			if r.applied || r.bad != nil {
				return nil
			}
			err := r.table.Apply(ctx, r.change, r.op.Version)
			r.applied = err == nil
			return err
		})
	})
}

// indexRows gives the index the rows as they now are. A later reading is never of an older row, so its
// time is the version.
func (s *Sink) indexRows(ctx context.Context, records []*record) error {
	lastOfID := map[string]*record{}
	for _, r := range records {
		if r.applied {
			lastOfID[r.change.ID] = r
		}
	}
	var distinct []*record
	for _, r := range records {
		if r.applied && lastOfID[r.change.ID] == r {
			distinct = append(distinct, r)
		}
	}
	if s.table.Load().SharesValues() {
		err := s.persist(ctx, "index the rest of a partition", func() error { return s.indexPartitions(ctx, distinct) })
		if err != nil {
			return err
		}
	}
	// Rows can be far larger than the messages that change them, so they are read a part at a time.
	for len(distinct) > 0 {
		var read []*record
		err := s.persist(ctx, "read from the table", func() (err error) {
			read, err = s.readRows(ctx, distinct)
			return err
		})
		if err == nil {
			err = s.writeIndex(ctx, read)
		}
		if err != nil {
			return err
		}
		for _, r := range read {
			if r.op.Source = nil; r.bad != nil {
				r.bad = fmt.Errorf("the table has the row, but the index cannot take it: %w", r.bad)
			}
		}
		distinct = distinct[len(read):]
	}
	return nil
}

// readRows fills in the ops of the first records, until it has read a batch's worth of bytes.
func (s *Sink) readRows(ctx context.Context, records []*record) (read []*record, err error) {
	var bytes atomic.Int64
	for done, step := 0, 64; err == nil && done < len(records) && bytes.Load() < batchBytes; step *= 4 {
		part := records[done:min(done+step, len(records))]
		err = each(ctx, part, func(ctx context.Context, r *record) error {
			version := time.Now().UnixMicro()
			doc, err := r.table.Get(ctx, r.change)
			doc.Version = version
			r.op = lucandra.Op{Document: doc, Delete: doc.Source == nil}
			bytes.Add(int64(len(doc.Source)))
			return err
		})
		done += len(part)
		read = records[:done]
	}
	return read, err
}

func (s *Sink) writeIndex(ctx context.Context, records []*record) error {
	ops, owners := make([]lucandra.Op, 0, len(records)), make([]*record, 0, len(records))
	for _, r := range records {
		if r.bad == nil {
			ops, owners = append(ops, r.op), append(owners, r)
		}
	}
	var refusal error
	err := s.persist(ctx, "write to the index", func() error {
		outcomes, err := s.options.Index.ApplyEach(ctx, ops...)
		for i := range outcomes {
			owners[i].bad = outcomes[i].Err
		}
		if errors.Is(err, schema.ErrTooManyFields) || errors.Is(err, schema.ErrConflict) {
			refusal, err = err, nil
		}
		return err
	})
	switch half := len(owners) / 2; {
	case refusal == nil:
		return err
	case half == 0:
		owners[0].bad = refusal
		return nil
	default: // The commit as a whole broke a limit of the index. Find the records that do so.
		if err := s.writeIndex(ctx, owners[:half]); err != nil {
			return err
		}
		return s.writeIndex(ctx, owners[half:])
	}
}
