package segment

import (
	"context"
	"fmt"

	"github.com/lucandra/lucandra/internal/cache"
	"github.com/lucandra/lucandra/store"
)

// readAhead is how many bytes of a stream a scan reads at once.
const readAhead = 8 * rowSize

// Source is where the segments of one index are read from.
type Source struct {
	Store store.Store
	Index string
	Cache *cache.Cache
}

// Cost counts reads. Round trips follow one another.
type Cost struct{ Rows, Bytes, RoundTrips, CacheHits int }

// Fetch makes one goroutine's reads. Rows that are wanted ride on the next round trip, and stay at
// hand until the Fetch is dropped, whatever the cache evicts. Wanting is only ever a hint.
type Fetch struct {
	Cost Cost

	ctx    context.Context
	source *Source
	// held has nil for a row that is wanted and not yet read.
	held   map[rowID][]byte
	wanted []wantedRow
	// hints become wanted rows only when there is a round trip, which a warm search never makes.
	hints []hint
	// windows is what a scan holds of each stream. It is nil in any other Fetch.
	windows map[*stream]window
	block   *documentBlock
}

type rowID struct {
	object store.ObjectID
	row    uint32
}

type wantedRow struct {
	ref   store.RowRef
	size  int
	cache bool
}

type hint struct {
	stream *stream
	part   span
}

type window struct {
	from int
	data []byte
}

// NewFetch returns a Fetch for reads here and there.
func NewFetch(ctx context.Context, source *Source) *Fetch { return &Fetch{ctx: ctx, source: source} }

// NewScan returns a Fetch for reading streams from end to end, in bounded memory and without
// pushing others' rows out of the cache.
func NewScan(ctx context.Context, source *Source) *Fetch {
	return &Fetch{ctx: ctx, source: source, windows: map[*stream]window{}}
}

// Reset makes f as NewFetch does.
func (f *Fetch) Reset(ctx context.Context, source *Source) {
	clear(f.hints)
	*f = Fetch{ctx: ctx, source: source, hints: f.hints[:0]}
}

func (f *Fetch) scanning() bool { return f.windows != nil }

// WantBlob adds a blob to the next round trip.
func (f *Fetch) WantBlob(b Blob) { f.request(b.stream(), span{0, b.Size}) }

// Blob returns a blob's bytes, which must not be changed.
func (f *Fetch) Blob(b Blob) ([]byte, error) { return f.take(b.stream(), span{0, b.Size}) }

func (f *Fetch) want(s *stream, part span) {
	if !f.scanning() {
		f.hints = append(f.hints, hint{s, part})
	}
}

func (f *Fetch) request(s *stream, part span) {
	if s.embedded != nil || part.from >= part.to || part.to > s.size {
		return
	}
	if f.held == nil {
		f.held = map[rowID][]byte{}
	}
	for i := part.from / rowSize; i*rowSize < part.to; i++ {
		ref := s.ref(i)
		id := rowID{ref.Object, ref.Key.Row}
		if _, known := f.held[id]; known {
			continue
		}
		row, _ := lookup[[]byte](f, id.key())
		if f.held[id] = row; row == nil {
			covered := part.from <= i*rowSize && (i+1)*rowSize <= part.to
			f.wanted = append(f.wanted, wantedRow{ref, min(rowSize, s.size-i*rowSize), !covered && !s.transient && !f.scanning()})
		}
	}
}

// read returns part of a stream. The bytes must not be changed.
func (f *Fetch) read(s *stream, part span) ([]byte, error) {
	switch {
	case part.from > part.to || part.to > s.size:
		return nil, f.corrupt(s.object, s.name)
	case part.from == part.to:
		return nil, nil
	case s.embedded != nil:
		return s.embedded[part.from:part.to], nil
	case !f.scanning():
		return f.assemble(s, part)
	}
	w := f.windows[s]
	if part.from < w.from || part.to > w.from+len(w.data) {
		w.from = part.from / rowSize * rowSize
		var err error
		if w.data, err = f.take(s, span{w.from, min(s.size, max(part.to, w.from+readAhead))}); err != nil {
			return nil, err
		}
		f.windows[s] = w
	}
	return w.data[part.from-w.from : part.to-w.from], nil
}

// take reads part of a stream and lets go of its rows.
func (f *Fetch) take(s *stream, part span) ([]byte, error) {
	data, err := f.assemble(s, part)
	for i := part.from / rowSize; err == nil && i*rowSize < part.to; i++ {
		delete(f.held, rowID{s.object, s.ref(i).Key.Row})
	}
	return data, err
}

func (f *Fetch) assemble(s *stream, part span) ([]byte, error) {
	f.request(s, part)
	var data []byte
	for i := part.from / rowSize; i*rowSize < part.to; i++ {
		id := rowID{s.object, s.ref(i).Key.Row}
		if f.held[id] == nil {
			if err := f.flush(); err != nil {
				return nil, err
			}
		}
		row := f.held[id]
		if len(row) != min(rowSize, s.size-i*rowSize) {
			return nil, f.corrupt(s.object, s.name)
		}
		piece := row[max(part.from-i*rowSize, 0):min(part.to-i*rowSize, len(row))]
		if len(piece) == part.to-part.from {
			return piece, nil
		}
		if data == nil {
			data = make([]byte, 0, part.to-part.from)
		}
		data = append(data, piece...)
	}
	return data, nil
}

// flush reads the wanted rows. One that a replica lacks or garbles is asked of a quorum.
func (f *Fetch) flush() error {
	for _, h := range f.hints {
		f.request(h.stream, h.part)
	}
	clear(f.hints)
	f.hints = f.hints[:0]
	missing := f.wanted
	f.wanted = nil
	defer func() {
		for _, row := range missing {
			delete(f.held, rowID{row.ref.Object, row.ref.Key.Row})
		}
	}()
	for _, level := range []store.Level{store.AnyReplica, store.Quorum} {
		refs := make([]store.RowRef, len(missing))
		for i, row := range missing {
			refs[i] = row.ref
		}
		rows, err := f.source.Store.Read(f.ctx, f.source.Index, refs, level)
		if err != nil {
			return err
		}
		f.Cost.RoundTrips++
		if missing = f.accept(missing, rows); len(missing) == 0 {
			return nil
		}
	}
	ref := missing[0].ref
	return f.corrupt(ref.Object, fmt.Sprintf("row %d", ref.Key.Row))
}

func (f *Fetch) accept(wanted []wantedRow, rows [][]byte) (missing []wantedRow) {
	for i, row := range wanted {
		payload, ok := unseal(row.ref, rows[i], row.size)
		if !ok {
			missing = append(missing, row)
			continue
		}
		id := rowID{row.ref.Object, row.ref.Key.Row}
		f.held[id] = payload
		f.Cost.Rows++
		f.Cost.Bytes += len(rows[i])
		if row.cache {
			f.source.Cache.PutMinor(id.key(), payload, int64(cap(rows[i])))
		}
	}
	return missing
}

func (f *Fetch) corrupt(object store.ObjectID, what string) error {
	return fmt.Errorf("%w %q: %q of object %s is missing or malformed", store.ErrCorrupt, f.source.Index, what, object)
}
