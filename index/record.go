package index

import (
	"math"

	"github.com/lucandra/lucandra/internal/segment"
)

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
