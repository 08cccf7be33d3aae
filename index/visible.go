package index

import (
	"slices"
	"time"

	"github.com/lucandra/lucandra/internal/segment"
)

// expiryHorizon is how far ahead a view notes which documents will expire, in milliseconds.
const expiryHorizon = 60_000

// firstInstant is a time, in Unix ms, at which tombstones are hidden and no clock has anything expired.
const firstInstant = 1

// view is the documents that are visible during a span of time, in Unix ms.
type view struct {
	visible     bitmap
	count       int
	from, until int64
	// soon has the visible documents that expire before horizon, so that they need no scan.
	soon    []uint32
	horizon int64
}

// Visible returns a bit for each document that is neither deleted, expired nor a tombstone, and how
// many those are. The bitmap is shared, and nil if all are visible. Now comes from Reader.Now.
func (s *Segment) Visible(f *segment.Fetch, now time.Time) (live []uint64, count int, err error) {
	if s.entry.firstHidden == 0 {
		return s.undeleted, s.entry.Docs - s.entry.deleted, nil
	}
	if s.timeless {
		return s.visibleAt(f, firstInstant)
	}
	return s.visibleAt(f, now.UnixMilli())
}

func (s *Segment) hidesAt(now int64) bool {
	return s.entry.firstHidden != 0 && s.entry.firstHidden <= now
}

func (s *Segment) visibleAt(f *segment.Fetch, now int64) (bitmap, int, error) {
	if !s.hidesAt(now) {
		return s.undeleted, s.entry.Docs - s.entry.deleted, nil
	}
	v := s.view.Load()
	if v != nil && v.from <= now && now < v.until {
		return v.visible, v.count, nil
	}
	for _, other := range s.reader.segments {
		if other.hidesAt(now) && other.view.Load() == nil {
			other.WantAttribute(f, segment.Expiry)
		}
	}
	expiries, err := s.Attribute(f, segment.Expiry)
	if err != nil {
		return nil, 0, err
	}
	if v == nil || now < v.from || now >= v.horizon {
		v = s.outlook(expiries, now+expiryHorizon)
	}
	v = v.advance(expiries, now)
	s.view.Store(v)
	return v.visible, v.count, nil
}

// outlook returns a view in which nothing has expired yet.
func (s *Segment) outlook(expiries []int64, horizon int64) *view {
	v := &view{visible: s.dead.complement(s.entry.Docs), count: s.entry.Docs - s.entry.deleted, horizon: horizon}
	for doc, expiry := range expiries {
		if expiry != 0 && expiry < horizon && !s.dead.has(uint32(doc)) {
			v.soon = append(v.soon, uint32(doc))
		}
	}
	return v
}

// advance returns the view at a later time, which is before its horizon.
func (v *view) advance(expiries []int64, now int64) *view {
	next := &view{visible: slices.Clone(v.visible), count: v.count, from: now, until: v.horizon, horizon: v.horizon}
	for _, doc := range v.soon {
		if expiry := expiries[doc]; expiry > now {
			next.soon, next.until = append(next.soon, doc), min(next.until, expiry)
		} else {
			next.visible.remove(doc)
			next.count--
		}
	}
	return next
}
