package index

import (
	"context"
	"hash/maphash"
	"slices"

	"github.com/lucandra/lucandra/internal/segment"
)

const (
	// lookupsAtOnce is how many times an id is looked up in a segment in one round trip.
	lookupsAtOnce = 2048
	// probeCost is how many ids a scan passes in the time that one id is looked up in one segment.
	probeCost = 16
)

// side is some segments among which an id has at most one document that is not dead.
type side struct {
	segments []*segment.Segment
	dead     []bitmap
}

func sideOf(segments []*Segment) side {
	s := side{make([]*segment.Segment, len(segments)), make([]bitmap, len(segments))}
	for i, listed := range segments {
		s.segments[i], s.dead[i] = listed.Segment, listed.dead
	}
	return s
}

func (s side) docs() (docs int) {
	for _, one := range s.segments {
		docs += one.Docs()
	}
	return docs
}

// survivor returns the place that is not dead. The side's segments are numbered from first.
func (s side) survivor(places []segment.Place, first int) (segment.Place, bool) {
	for _, place := range places {
		place.Segment -= first
		if 0 <= place.Segment && place.Segment < len(s.segments) && !s.dead[place.Segment].has(place.Doc) {
			return place, true
		}
	}
	return segment.Place{}, false
}

// find gives yield the position in ids, and the place, of each id that the side has.
func (s side) find(ctx context.Context, source *segment.Source, ids []string, yield func(i int, place segment.Place)) error {
	hashes := make([]uint64, len(ids))
	for i, id := range ids {
		hashes[i] = maphash.String(idSeed, id)
	}
	type lookup struct{ segment, id int }
	var lookups []lookup
	for n, one := range s.segments {
		filter, err := filterFor(ctx, source, one, len(ids))
		if err != nil {
			return err
		}
		for i, hash := range hashes {
			if filter.mayHave(hash) {
				lookups = append(lookups, lookup{n, i})
			}
		}
	}
	for chunk := range slices.Chunk(lookups, lookupsAtOnce) {
		f := segment.NewFetch(ctx, source)
		for _, l := range chunk {
			s.segments[l.segment].WantID(f, ids[l.id])
		}
		for _, l := range chunk {
			docs, err := s.segments[l.segment].FindID(f, ids[l.id])
			if err != nil {
				return err
			}
			for _, doc := range docs {
				if !s.dead[l.segment].has(doc) {
					yield(l.id, segment.Place{Segment: l.segment, Doc: doc})
				}
			}
		}
	}
	return nil
}

// join gives yield both places of each id that the two sides share.
func join(ctx context.Context, source *segment.Source, a, b side, yield func(inA, inB segment.Place)) error {
	switch {
	case len(a.segments) == 0 || len(b.segments) == 0:
		return nil
	case a.docs()*len(b.segments) < b.docs()/probeCost:
		return probe(ctx, source, a, b, yield)
	case b.docs()*len(a.segments) < a.docs()/probeCost:
		return probe(ctx, source, b, a, func(inB, inA segment.Place) { yield(inA, inB) })
	}
	return segment.EachID(segment.NewScan(ctx, source), slices.Concat(a.segments, b.segments), func(_ []byte, places []segment.Place) error {
		if inB, found := b.survivor(places, len(a.segments)); found {
			if inA, found := a.survivor(places, 0); found {
				yield(inA, inB)
			}
		}
		return nil
	})
}

// probe joins by looking up each id of the small side in the large one.
func probe(ctx context.Context, source *segment.Source, small, large side, yield func(inSmall, inLarge segment.Place)) error {
	var ids []string
	var from []segment.Place
	flush := func() error {
		err := large.find(ctx, source, ids, func(i int, place segment.Place) { yield(from[i], place) })
		ids, from = ids[:0], from[:0]
		return err
	}
	err := segment.EachID(segment.NewScan(ctx, source), small.segments, func(id []byte, places []segment.Place) error {
		if place, found := small.survivor(places, 0); found {
			ids, from = append(ids, string(id)), append(from, place)
		}
		if len(ids) < lookupsAtOnce {
			return nil
		}
		return flush()
	})
	if err != nil {
		return err
	}
	return flush()
}
