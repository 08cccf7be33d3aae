package index

import (
	"bytes"
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/lucandra/lucandra/internal/segment"
	"github.com/lucandra/lucandra/schema"
	"github.com/lucandra/lucandra/store"
)

// maxLoadSegments is the most segments that one load lists. It merges its own to stay within this.
const maxLoadSegments = 200

// load is the change that a Writer commits. Its Delete calls are tombstones without a version, so
// that they are ordered and matched like any document, and are dead by the time it is listed.
type load struct {
	options WriterOptions
	seen    *schema.Schema
	source  *segment.Source
	entries []entry
	// own has one survivor for each id.
	own     side
	records []*records
	// within counts what the load did to its own documents, and summary adds the index's.
	within, summary Summary
	// meetings has what the load does to each listed segment that it has been joined with.
	meetings map[store.ObjectID]*meeting
}

// meeting is what a load does to a listed segment's documents, as long as they are not dead.
type meeting struct {
	records *records
	// Replaced documents give way to one of the load's; erased ones are deleted by id or by Sync.
	replaced, erased bitmap
	// prevailing documents stay, and the load's document with their id is dead.
	prevailing []rivalry
}

type rivalry struct {
	doc   uint32
	loser segment.Place
}

func newLoad(ctx context.Context, t *transaction, options WriterOptions, pieces []*piece, seen *schema.Schema) (*load, error) {
	l := &load{options: options, seen: seen, source: t.index.source(), meetings: map[store.ObjectID]*meeting{}}
	for _, p := range pieces {
		l.entries = append(l.entries, p.entry)
	}
	if err := l.open(ctx); err != nil {
		return nil, err
	}
	if err := l.chooseSurvivors(ctx, pieces); err != nil || len(l.entries) <= maxLoadSegments {
		return l, err
	}
	if err := l.condense(ctx, t); err != nil {
		return nil, err
	}
	return l, l.open(ctx)
}

func (l *load) open(ctx context.Context) (err error) {
	infos := make([]segment.Info, len(l.entries))
	l.own.dead, l.records = make([]bitmap, len(infos)), make([]*records, len(infos))
	for i := range l.entries {
		infos[i], l.own.dead[i] = l.entries[i].Info, copyOf(nil, l.entries[i].Docs)
	}
	l.own.segments, err = segment.Open(segment.NewFetch(ctx, l.source), infos)
	for i := 0; i < len(infos) && err == nil; i++ {
		l.records[i], err = readRecords(segment.NewScan(ctx, l.source), l.own.segments[i], 0, segment.Version, segment.Expiry)
	}
	return err
}

func (l *load) recordAt(place segment.Place) record { return l.records[place.Segment].of(place.Doc) }

// chooseSurvivors plays the operations on each id in input order, and marks all but the winner dead.
func (l *load) chooseSurvivors(ctx context.Context, pieces []*piece) error {
	var ordered []segment.Place
	inputOrder := func(a, b segment.Place) int {
		return cmp.Or(cmp.Compare(pieces[a.Segment].sequenceOf(a.Doc), pieces[b.Segment].sequenceOf(b.Doc)), cmp.Compare(a.Doc, b.Doc))
	}
	return segment.EachID(segment.NewScan(ctx, l.source), l.own.segments, func(_ []byte, places []segment.Place) error {
		if len(places) == 1 {
			return nil
		}
		ordered = append(ordered[:0], places...)
		slices.SortFunc(ordered, inputOrder)
		winner := ordered[0]
		for _, next := range ordered[1:] {
			loser, held, written := winner, l.recordAt(winner), l.recordAt(next)
			switch {
			case held.outranks(written.version):
				loser, next = next, winner
				l.within.Stale++
			case held.tombstone():
			case written.tombstone():
				l.within.Deleted++
			default:
				l.within.Replaced++
			}
			l.own.dead[loser.Segment].add(loser.Doc)
			winner = next
		}
		return nil
	})
}

// condense merges neighbouring segments of the load, without their dead documents.
func (l *load) condense(ctx context.Context, t *transaction) error {
	var condensed []entry
	p := planner{entries: l.entries, limit: math.MaxInt64}
	for _, run := range p.partition((len(l.entries)-1)/(crowded/2) + 1) {
		var inputs []segment.Input
		var expiries []int64
		for _, i := range run {
			for doc, expiry := range l.records[i].expiries {
				if expiry > 0 && !l.own.dead[i].has(uint32(doc)) {
					expiries = append(expiries, expiry)
				}
			}
			if l.own.dead[i].count() < l.entries[i].Docs {
				inputs = append(inputs, segment.Input{Segment: l.own.segments[i], Drop: l.own.dead[i]})
			}
		}
		if len(inputs) == 0 {
			continue
		}
		info, err := t.lease.writeMerged(ctx, inputs, p.size(run), nil)
		if err != nil {
			return err
		}
		condensed = append(condensed, newEntry(info, expiries))
	}
	l.entries = condensed
	return nil
}

func (l *load) apply(e *edit) error {
	if err := cmp.Or(e.declare(l.options.Fields), e.learn(l.seen)); err != nil {
		return err
	}
	if err := e.open(); err != nil {
		return err
	}
	if err := l.meetNew(e); err != nil {
		return err
	}
	l.summary = l.within
	listed, now := e.listings, e.index.catalog.now()
	added := make([]*listing, len(l.entries))
	for i, made := range l.entries {
		added[i] = e.add(made, l.own.dead[i])
		for doc, expiry := range l.records[i].expiries {
			if expiry < 0 {
				e.remove(added[i], uint32(doc))
			}
		}
	}
	for _, old := range listed {
		m := l.meetings[old.id()]
		for _, r := range m.prevailing {
			if !old.dead.has(r.doc) && e.remove(added[r.loser.Segment], r.loser.Doc) {
				l.summary.Stale++
			}
		}
		for doc := range m.replaced.without(nil) {
			if e.remove(old, doc) && m.records.of(doc).visible(now) {
				l.summary.Replaced++
			}
		}
		for doc := range m.erased.without(nil) {
			// An expired document is deleted too: by other clocks it may still be visible.
			if held := m.records.of(doc); !held.tombstone() && e.erase(old, doc, held.version) && held.visible(now) {
				l.summary.Deleted++
			}
		}
	}
	return nil
}

// meetNew joins the load with the listed segments that it has not met.
func (l *load) meetNew(e *edit) error {
	strangers := slices.DeleteFunc(slices.Clone(e.reader.segments), func(s *Segment) bool { return l.meetings[s.entry.id()] != nil })
	attributes := []segment.Attribute{segment.Version, segment.Expiry}
	if l.options.IfNotAfter != 0 {
		attributes = allAttributes
	}
	meetings := make([]*meeting, len(strangers))
	for i, s := range strangers {
		found, err := s.records(e.fetch, attributes...)
		if err != nil {
			return err
		}
		meetings[i] = &meeting{records: found, replaced: copyOf(nil, s.entry.Docs), erased: copyOf(nil, s.entry.Docs)}
		if err := l.eraseOrigin(e.ctx, s, meetings[i]); err != nil {
			return err
		}
	}
	err := join(e.ctx, l.source, l.own, sideOf(strangers), func(ours, theirs segment.Place) {
		m := meetings[theirs.Segment]
		held, written := m.records.of(theirs.Doc), l.recordAt(ours)
		m.erased.remove(theirs.Doc)
		switch {
		case l.protects(held) || held.outranks(written.version):
			m.prevailing = append(m.prevailing, rivalry{theirs.Doc, ours})
		case written.tombstone():
			m.erased.add(theirs.Doc)
		default:
			m.replaced.add(theirs.Doc)
		}
	})
	for i := 0; i < len(strangers) && err == nil; i++ {
		l.meetings[strangers[i].entry.id()] = meetings[i]
	}
	return err
}

func (l *load) protects(held record) bool {
	return l.options.IfNotAfter != 0 && held.revision > l.options.IfNotAfter
}

// eraseOrigin marks the documents that Sync removes unless the load has their ids.
func (l *load) eraseOrigin(ctx context.Context, s *Segment, m *meeting) error {
	origins := s.Field(schema.OriginField, schema.KindWhole)
	if l.options.Sync == "" || origins == nil {
		return nil
	}
	term, cursor := schema.AppendWhole(nil, []byte(l.options.Sync)), origins.Cursor(segment.NewScan(ctx, l.source))
	for cursor.Next() {
		if !bytes.Equal(cursor.Term(), term) {
			continue
		}
		postings, err := cursor.Postings(false)
		if err != nil {
			return err
		}
		for _, doc := range postings.Docs {
			if !l.protects(m.records.of(doc)) {
				m.erased.add(doc)
			}
		}
		break
	}
	return cursor.Err()
}
