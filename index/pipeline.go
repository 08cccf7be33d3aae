package index

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"github.com/lucandra/lucandra/schema"
)

const (
	parcelSize       = 256 << 10
	parcelsPerThread = 3
	// soloParcels' worth of input is indexed on the caller's goroutine, so a small load makes one
	// segment, in input order, and its errors come at once.
	soloParcels = 8
	// pollsPerParcel is how often the caller's goroutine looks at its context and its memory.
	pollsPerParcel = 32
)

// pipeline turns a Writer's operations into segments, on several threads.
type pipeline struct {
	ctx     context.Context
	cancel  context.CancelCauseFunc
	lease   *lease
	schema  *schema.Schema
	threads int
	memory  int64 // for each thread
	onBad   func(error) error
	skipped int

	// solo is the caller's own worker, until it joins the other threads.
	solo               *worker
	soloSize, unpolled int

	sequence int64
	filling  *parcel
	sent     []*parcel // oldest first
	work     chan *parcel
	workers  sync.WaitGroup

	mu     sync.Mutex
	pieces []*piece
	seen   *schema.Schema
}

// parcel is consecutive operations on their way to a thread. Parcels are reused.
type parcel struct {
	sequence int64
	docs     []schema.Document
	errs     []error // for each document
	sources  []byte
	size     int
	done     chan struct{}
}

// piece is one segment of a load.
type piece struct {
	entry
	// runs say where its documents were in the input.
	runs []run
}

// run is documents that followed each other in the input, up to the next run's first.
type run struct {
	first    uint32
	sequence int64
}

// worker builds one segment after another.
type worker struct {
	*pipeline
	draft *draft
	runs  []run
}

func newPipeline(ctx context.Context, l *lease, s *schema.Schema, options WriterOptions) *pipeline {
	p := &pipeline{lease: l, schema: s, onBad: options.OnBad}
	p.ctx, p.cancel = context.WithCancelCause(ctx)
	p.threads, p.memory = options.budget()
	p.solo = &worker{pipeline: p, draft: newDraft(s)}
	return p
}

// push takes a document, a deletion if it has no source, or a record that is known to be bad.
func (p *pipeline) push(doc *schema.Document, bad error) error {
	if p.solo != nil {
		return p.pushSolo(doc, bad)
	}
	c := p.filling
	c.docs, c.errs = append(c.docs, *doc), append(c.errs, bad)
	if doc.Source != nil {
		// If sources has to grow, the earlier documents keep its old array.
		c.sources = append(c.sources, doc.Source...)
		c.docs[len(c.docs)-1].Source = c.sources[len(c.sources)-len(doc.Source):]
	}
	c.size += opOverhead + len(doc.Source)
	switch {
	case bad != nil && p.onBad == nil:
		return p.send(0)
	case c.size >= p.parcelSize():
		return p.send(parcelsPerThread * p.threads)
	}
	return nil
}

func (p *pipeline) parcelSize() int { return int(min(parcelSize, p.memory/parcelsPerThread)) }

func (p *pipeline) pushSolo(doc *schema.Document, bad error) error {
	w := p.solo
	if len(w.runs) == 0 {
		p.sequence++
		w.runs = append(w.runs, run{0, p.sequence})
	}
	if bad == nil {
		if bad = w.draft.add(doc); bad != nil && !isBadDocument(bad) {
			return bad
		}
	}
	if bad != nil {
		return cmp.Or(p.report(bad), context.Cause(p.ctx))
	}
	if p.unpolled += opOverhead + len(doc.Source); p.unpolled < p.parcelSize()/pollsPerParcel {
		return nil
	}
	p.soloSize, p.unpolled = min(p.soloSize+p.unpolled, soloParcels*parcelSize), 0
	if err := cmp.Or(w.flushIfFull(), context.Cause(p.ctx)); err != nil {
		return err
	}
	if p.threads > 1 && p.soloSize >= soloParcels*p.parcelSize() {
		p.startThreads()
	}
	return nil
}

func (p *pipeline) report(bad error) error {
	if p.skipped++; p.onBad != nil {
		return p.onBad(bad)
	}
	return bad
}

func (p *pipeline) startThreads() {
	p.work, p.filling = make(chan *parcel, parcelsPerThread*p.threads+1), newParcel()
	p.workers.Go(p.solo.run)
	for range p.threads - 1 {
		p.workers.Go((&worker{pipeline: p, draft: newDraft(p.schema)}).run)
	}
	p.solo = nil
}

func newParcel() *parcel { return &parcel{sources: []byte{}, done: make(chan struct{}, 1)} }

// send hands over the parcel in hand. Then it takes back the oldest ones, in order, which is the
// order in which their bad records are reported, until at most limit are out.
func (p *pipeline) send(limit int) error {
	p.sequence++
	p.filling.sequence = p.sequence
	p.work <- p.filling
	p.sent, p.filling = append(p.sent, p.filling), nil
	for len(p.sent) > limit {
		c := p.sent[0]
		select {
		case <-c.done:
		case <-p.ctx.Done():
			return context.Cause(p.ctx)
		}
		for _, bad := range c.errs {
			if bad == nil {
				continue
			}
			if err := p.report(bad); err != nil {
				return err
			}
		}
		p.sent = slices.Delete(p.sent, 0, 1)
		if cap(c.sources) <= 4*parcelSize {
			c.docs, c.errs, c.sources, c.size = c.docs[:0], c.errs[:0], c.sources[:0], 0
			p.filling = c
		}
	}
	if p.filling == nil {
		p.filling = newParcel()
	}
	return nil
}

func (w *worker) run() {
	for {
		var err error
		select {
		case <-w.ctx.Done():
			return
		case c := <-w.work:
			if c == nil {
				if err = w.flush(); err == nil {
					return
				}
			} else if err = w.take(c); err == nil {
				err = w.flushIfFull()
			}
		}
		if err != nil {
			w.cancel(err)
			return
		}
	}
}

func (w *worker) take(c *parcel) error {
	w.runs = append(w.runs, run{uint32(w.draft.Docs()), c.sequence})
	for i := range c.docs {
		if c.errs[i] != nil {
			continue
		}
		if c.errs[i] = w.draft.add(&c.docs[i]); c.errs[i] != nil && !isBadDocument(c.errs[i]) {
			return c.errs[i]
		}
	}
	c.done <- struct{}{}
	return nil
}

func (w *worker) flushIfFull() error {
	if w.draft.Memory() < w.memory {
		return nil
	}
	return w.flush()
}

func (w *worker) flush() error {
	if w.draft.Docs() == 0 {
		return nil
	}
	made, err := w.draft.write(w.ctx, w.lease)
	if err != nil {
		return err
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.pieces, w.runs = append(w.pieces, &piece{made, w.runs}), nil
	w.seen, err = mergeSchemas(w.seen, w.draft.Seen())
	return err
}

// finish writes what is left. It returns the segments, by their first place in the input, and their fields.
func (p *pipeline) finish() (pieces []*piece, seen *schema.Schema, err error) {
	if p.solo != nil {
		err, p.solo = p.solo.flush(), nil
	} else if err = p.send(0); err == nil {
		close(p.work)
		p.workers.Wait()
	}
	if err = cmp.Or(err, context.Cause(p.ctx)); err != nil {
		return nil, nil, err
	}
	slices.SortFunc(p.pieces, func(a, b *piece) int { return cmp.Compare(a.runs[0].sequence, b.runs[0].sequence) })
	return p.pieces, p.seen, nil
}

func (p *pipeline) stop() {
	p.cancel(context.Canceled)
	p.workers.Wait()
}

// sequenceOf returns the number of the run that a document is in.
func (p *piece) sequenceOf(doc uint32) int64 {
	after, _ := slices.BinarySearchFunc(p.runs, doc, func(r run, doc uint32) int {
		if r.first <= doc {
			return -1
		}
		return 1
	})
	return p.runs[after-1].sequence
}
