package pulsar

import (
	"bytes"
	"context"
	"errors"
	"sync"
	"time"

	"github.com/lucandra/lucandra"
	"github.com/lucandra/lucandra/schema"
)

// partitionUpdate brings up to date the documents that share static columns with a batch's own. It is one
// commit, made before the batch's, so the index has all of a partition's other documents right or none.
type partitionUpdate struct {
	before *lucandra.Snapshot
	// own are the ids that the batch writes itself.
	own map[string]bool

	mu      sync.Mutex
	writer  *lucandra.Writer
	changed bool
}

func (s *Sink) indexPartitions(ctx context.Context, records []*record) (err error) {
	u := partitionUpdate{own: map[string]bool{}}
	var partitions []*record
	seen := map[string]bool{}
	for _, r := range records {
		if u.own[r.change.ID] = true; !seen[r.change.Scope] {
			seen[r.change.Scope], partitions = true, append(partitions, r)
		}
	}
	if u.before, err = s.options.Index.Snapshot(ctx); err != nil {
		return err
	}
	skip := func(err error) error {
		s.logger.Warn("the index cannot take a row of the same partition", "error", err)
		return nil
	}
	if u.writer, err = s.options.Index.Writer(ctx, lucandra.WriterOptions{Threads: 1, OnBad: skip}); err != nil {
		return err
	}
	defer u.writer.Abort()
	if err := each(ctx, partitions, u.add); err != nil || !u.changed {
		return err
	}
	_, err = u.writer.Commit(ctx)
	return err
}

// add reads no further than the partition's first other document, if the index has that right.
func (u *partitionUpdate) add(ctx context.Context, r *record) error {
	staticID, err := r.table.StaticID(r.change)
	if err != nil {
		return err
	}
	version, stale, keepStatic := time.Now().UnixMicro(), false, u.own[staticID]
	for doc, err := range r.table.Partition(ctx, r.change) {
		if _, tooLarge := errors.AsType[*schema.DocumentError](err); tooLarge && doc.ID != "" || u.own[doc.ID] {
			continue
		} else if err != nil {
			return err
		}
		if keepStatic = keepStatic || doc.ID == staticID; !stale {
			indexed, err := u.indexed(ctx, doc.ID)
			if err != nil {
				return err
			}
			if stale = !bytes.Equal(indexed, doc.Source); !stale {
				break
			}
		}
		doc.Version = version
		if err := u.write(func() error { return u.writer.Add(doc) }); err != nil {
			return err
		}
	}
	if indexed, err := u.indexed(ctx, staticID); err != nil || indexed == nil || keepStatic {
		return err
	}
	return u.write(func() error { return u.writer.Delete(staticID) })
}

// indexed returns the source of a document, or nil if the index has none.
func (u *partitionUpdate) indexed(ctx context.Context, id string) ([]byte, error) {
	doc, err := u.before.Get(ctx, id)
	if errors.Is(err, lucandra.ErrNotFound) {
		return nil, nil
	}
	return doc.Source, err
}

func (u *partitionUpdate) write(step func() error) error {
	u.mu.Lock()
	defer u.mu.Unlock()
	u.changed = true
	return step()
}
