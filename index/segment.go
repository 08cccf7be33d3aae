package index

import (
	"fmt"
	"math"
	"slices"
	"sync/atomic"
	"time"

	"github.com/lucandra/lucandra/internal/segment"
)

// expiryHorizon is how far ahead a view notes which documents will expire, in milliseconds.
const expiryHorizon = 60_000

// firstInstant is a time, in Unix ms, at which tombstones are hidden and no clock has anything expired.
const firstInstant = 1

// Segment is a segment as one snapshot sees it.
type Segment struct {
	*segment.Segment
	// Base is the number, within the snapshot, of the segment's first document.
	Base uint32

	entry  *entry
	reader *Reader
	// Spilled is the stored bitmap, dead adds the riding deletions, and undeleted is the rest.
	spilled, dead, undeleted bitmap
	view                     atomic.Pointer[view]
	// timeless makes expired documents visible, for a delete.
	timeless bool
}

// view is the documents that are visible during a span of time, in Unix ms.
type view struct {
	visible     bitmap
	count       int
	from, until int64
	// soon has the visible documents that expire before horizon, so that they need no scan.
	soon    []uint32
	horizon int64
}

// inherit takes what still holds from the same segment in another snapshot, if there is one.
func (s *Segment) inherit(other *Segment) {
	if other == nil {
		return
	}
	s.Segment = other.Segment
	if other.entry.bitmap != s.entry.bitmap {
		return
	}
	s.spilled = other.spilled
	if slices.Equal(other.entry.riding, s.entry.riding) {
		s.dead, s.undeleted = other.dead, other.undeleted
		s.view.Store(other.view.Load())
	}
}

func (s *Segment) lacksBitmap() bool { return s.entry.bitmap.Size > 0 && s.spilled == nil }

func (s *Segment) readDeletions(f *segment.Fetch) error {
	if s.lacksBitmap() {
		data, err := f.Blob(s.entry.bitmap)
		if err != nil {
			return err
		}
		s.spilled = bitmapOf(data)
	}
	if s.dead != nil || s.entry.deleted == 0 {
		return nil
	}
	s.dead = copyOf(s.spilled, s.entry.Docs)
	for _, doc := range s.entry.riding {
		s.dead.add(doc)
	}
	s.undeleted = s.dead.complement(s.entry.Docs)
	if deleted := s.entry.Docs - s.undeleted.count(); deleted != s.entry.deleted {
		return s.damaged("has %d deletions where the manifest counts %d", deleted, s.entry.deleted)
	}
	return nil
}

func (s *Segment) damaged(format string, args ...any) error {
	return fmt.Errorf("%w: segment %s of %q %s", ErrCorrupt, s.entry.id(), s.reader.index.name, fmt.Sprintf(format, args...))
}

// size estimates the memory that the snapshot keeps alive for the segment.
func (s *Segment) size() int64 {
	size := segmentOverhead*(1+len(s.Fields())) + 2*s.entry.Directory.Size + 8*(len(s.spilled)+len(s.dead)+len(s.undeleted))
	if s.entry.firstHidden != 0 {
		size += 8 * words(s.entry.Docs)
	}
	return int64(size)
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

// record is what a segment keeps about a document besides its content.
type record struct {
	revision, version int64
	// expiry is in Unix ms and 0 for never. A tombstone has minus the time until which it is kept.
	expiry int64
}

func (r record) tombstone() bool        { return r.expiry < 0 }
func (r record) visible(now int64) bool { return r.expiry == 0 || r.expiry > now }

// outranks reports whether a write with this version must leave the record alone.
func (r record) outranks(version int64) bool { return version != 0 && r.version >= version }

// lapse is when an expired document or a tombstone stops being worth keeping.
func lapse(expiry int64) int64 {
	if expiry == 0 {
		return math.MaxInt64
	}
	return max(expiry, -expiry)
}

// records holds some of a segment's attributes. Those not read count as 0.
type records struct {
	listed                        int64
	revisions, versions, expiries []int64
}

var allAttributes = []segment.Attribute{segment.Revision, segment.Version, segment.Expiry}

// readRecords reads attributes in one round trip. Listed is the version that listed the segment.
func readRecords(f *segment.Fetch, s *segment.Segment, listed int64, attributes ...segment.Attribute) (*records, error) {
	for _, a := range attributes {
		s.WantAttribute(f, a)
	}
	r := &records{listed: listed}
	for _, a := range attributes {
		values, err := s.Attribute(f, a)
		if err != nil {
			return nil, err
		}
		switch a {
		case segment.Revision:
			r.revisions = values
		case segment.Version:
			r.versions = values
		case segment.Expiry:
			r.expiries = values
		}
	}
	return r, nil
}

func (s *Segment) records(f *segment.Fetch, attributes ...segment.Attribute) (*records, error) {
	return readRecords(f, s.Segment, s.entry.revision, attributes...)
}

func (r *records) of(doc uint32) record {
	found := record{revision: r.listed}
	if r.revisions != nil && r.revisions[doc] != 0 {
		found.revision = r.revisions[doc]
	}
	if r.versions != nil {
		found.version = r.versions[doc]
	}
	if r.expiries != nil {
		found.expiry = r.expiries[doc]
	}
	return found
}
