package segment

import (
	"math"

	"github.com/lucandra/lucandra/schema"
	"github.com/lucandra/lucandra/store"
)

// Field holds the values of one kind in one field of a segment. Words have frequencies, positions
// and lengths. Every other kind has a column.
type Field struct {
	Name string
	Kind schema.Kind
	Stats
	// Derived marks whole values that the segment does not hold. Segment.Derive makes them.
	Derived bool

	object      store.ObjectID
	number      int
	segmentDocs int
	streams     [streamCount]stream
	blocks      []termBlock // with one more, for the end
	pageEnds    []uint32    // the ordinal after each page
}

// Stats counts the documents that have a term, the distinct terms, and all their occurrences.
type Stats struct {
	Docs, Terms int
	Tokens      int64
}

// The streams of a field.
const (
	termsStream = iota
	postingsStream
	positionsStream
	valuesStream
	layoutStream
	streamCount
)

var streamRoles = [streamCount]string{"terms", "postings", "positions", "values", "layout"}

// termBlock says where a run of neighbouring terms starts in each of their streams. The directory
// alone therefore tells every row that a term needs, and they can be read in one round trip.
type termBlock struct {
	first   string
	ord     int
	offsets [valuesStream]int
}

// HasPositions reports whether the field holds words.
func (fd *Field) HasPositions() bool { return hasPositions(fd.Kind) }

func hasPositions(kind schema.Kind) bool {
	return kind == schema.KindWords || kind == schema.KindURLWords
}

func (fd *Field) blockSpan(block, stream int) span {
	return span{fd.blocks[block].offsets[stream], fd.blocks[block+1].offsets[stream]}
}

// blockOf returns the block in which a term is or would be, or -1 if it sorts before them all.
func (fd *Field) blockOf(term string) int {
	low, high := 0, len(fd.blocks)-1
	for low < high {
		if middle := (low + high) / 2; fd.blocks[middle].first <= term {
			low = middle + 1
		} else {
			high = middle
		}
	}
	return low - 1
}

func (d *decoder) field(object store.ObjectID, number, docs int) *Field {
	fd := &Field{object: object, number: number, segmentDocs: docs}
	fd.Name, fd.Kind = d.string(math.MaxInt32), schema.Kind(d.int(kindCount-1))
	fd.Derived = d.int(1) == 1
	fd.Stats = Stats{d.int(docs), d.int(math.MaxInt32), int64(d.int(math.MaxUint32))}
	for i := range fd.streams {
		fd.streams[i] = d.stream(object, streamName(streamRoles[i], fd.Name))
		fd.streams[i].transient = i >= valuesStream
	}
	fd.blocks = make([]termBlock, d.count()+1)
	for i := range fd.blocks[1:] {
		block, next := &fd.blocks[i], &fd.blocks[i+1]
		block.first = d.string(maxTermSize)
		next.ord = block.ord + 1 + d.int(termsPerBlock-1)
		for s := range next.offsets {
			next.offsets[s] = block.offsets[s] + d.int(fd.streams[s].size)
		}
		if i > 0 && block.first <= fd.blocks[i-1].first {
			d.fail()
		}
	}
	fd.pageEnds = make([]uint32, fd.Pages())
	for page := range fd.pageEnds {
		_, end := fd.pageBlocks(page)
		fd.pageEnds[page] = uint32(fd.blocks[end].ord)
	}
	if fd.Derived && (fd.Kind != schema.KindWhole || fd.Terms > 0) {
		d.fail()
	}
	end := fd.blocks[len(fd.blocks)-1]
	for s, offset := range end.offsets {
		if offset != fd.streams[s].size || end.ord != fd.Terms {
			d.fail()
		}
	}
	return fd
}

func (fd *Field) memory() int64 {
	size := 768 + 48*len(fd.blocks)
	for i := range fd.streams {
		size += 24 * len(fd.streams[i].rows)
	}
	return int64(size)
}

func (fd *Field) readAll(f *Fetch, stream int) (*decoder, error) {
	data, err := f.read(&fd.streams[stream], fd.streams[stream].all())
	return &decoder{data: data}, err
}

func (fd *Field) wantAll(f *Fetch, stream int, decoded piece) {
	if s := &fd.streams[stream]; s.embedded == nil && !f.has(fd.key(decoded, 0)) {
		f.want(s, s.all())
	}
}

func (fd *Field) corrupt(f *Fetch, stream int) error {
	return f.corrupt(fd.object, fd.streams[stream].name)
}
