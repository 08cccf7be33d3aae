package index

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/lucandra/lucandra/internal/segment"
	"github.com/lucandra/lucandra/schema"
	"github.com/lucandra/lucandra/store"
)

// catchUps is how often a reindex takes in others' new segments before it tries to commit.
const catchUps = 3

// Reindex gives fields new types, or schema.Inferred for none, and rebuilds every document under
// them in one commit. Documents keep their order and revisions, and writes made meanwhile are kept.
// If a document does not fit a new type, it returns that *schema.DocumentError and changes nothing.
func (ix *Index) Reindex(ctx context.Context, fields map[string]schema.Type, progress ...Progress) error {
	claimed, err := ix.transact(ctx, func(e *edit) error {
		if !e.next.exists {
			return fmt.Errorf("index %q %w", ix.name, ErrNotFound)
		}
		e.claimAll()
		_, err := ix.catalog.redeclare(e.next.schema, fields)
		return err
	})
	if err != nil {
		return harmless(err)
	}
	return ix.restarting(ctx, func(t *transaction) error {
		job := &reindex{fields: fields, work: &meter{watchers: progress}}
		for i := range claimed.entries {
			job.work.total += int64(claimed.entries[i].Docs - claimed.entries[i].deleted)
		}
		for range catchUps {
			if err := t.rehearse(ctx, job.apply); err != nil {
				return err
			}
		}
		_, err := t.commit(ctx, job.apply)
		return err
	})
}

// reindex is the change that replaces each listed segment by its rebuilt documents.
type reindex struct {
	fields map[string]schema.Type
	work   *meter

	schema *schema.Schema // of only the declared fields
	mu     sync.Mutex
	done   map[store.ObjectID]*rebuilt
}

type rebuilt struct {
	rewrite
	seen *schema.Schema
}

func (job *reindex) apply(e *edit) error {
	if !e.next.exists {
		return fmt.Errorf("index %q %w: it was dropped", e.index.name, ErrNotFound)
	}
	target, err := e.index.catalog.redeclare(e.next.schema, job.fields)
	if err != nil {
		return err
	}
	if err := e.open(); err != nil {
		return err
	}
	// Another writer's declaration spoils the work only where documents have that field.
	for id, earlier := range job.done {
		if _, err := target.Merge(earlier.seen); err != nil {
			delete(job.done, id)
		}
	}
	if job.schema = target; job.done == nil {
		job.done = map[store.ObjectID]*rebuilt{}
	}
	if err := job.rebuildNew(e); err != nil {
		return err
	}
	e.next.schema, e.changed = target, true
	for _, s := range e.reader.segments {
		replacement := job.done[s.entry.id()]
		if err := e.learn(replacement.seen); err != nil {
			return err
		}
		if err := replacement.publish(e); err != nil {
			return err
		}
	}
	return nil
}

func (job *reindex) rebuildNew(e *edit) error {
	threads, memory := WriterOptions{}.budget()
	group, ctx := errgroup.WithContext(e.ctx)
	group.SetLimit(threads)
	for _, s := range slices.DeleteFunc(slices.Clone(e.reader.segments), func(s *Segment) bool { return job.done[s.entry.id()] != nil }) {
		group.Go(func() error {
			replacement, err := job.rebuild(ctx, &e.lease, s, memory)
			if err == nil {
				job.mu.Lock()
				defer job.mu.Unlock()
				job.done[s.entry.id()] = replacement
			}
			return err
		})
	}
	return group.Wait()
}

func (job *reindex) rebuild(ctx context.Context, l *lease, s *Segment, memory int64) (*rebuilt, error) {
	in, err := l.index.catalog.keep(ctx, segment.NewScan(ctx, s.reader.source), s, new([]int64))
	if err != nil {
		return nil, err
	}
	walk, err := walkDocuments(ctx, s)
	if err != nil {
		return nil, err
	}
	replacement, d := &rebuilt{rewrite: rewrite{inputs: []rewritten{in}}}, newDraft(job.schema)
	flush := func() error {
		made, err := d.write(ctx, l)
		replacement.outputs = append(replacement.outputs, made)
		return err
	}
	err = inBatches(in.dropped.complement(s.entry.Docs), func(docs []uint32) error {
		defer job.work.advance(int64(len(docs)))
		return walk.visit(docs, func(doc *schema.Document) error {
			if err := d.add(doc); err != nil || d.Memory() < memory {
				return err
			}
			return flush()
		})
	})
	if err == nil && d.Docs() > 0 {
		err = flush()
	}
	replacement.seen = d.Seen()
	return replacement, err
}
