package segment

import (
	"math"

	"github.com/lucandra/lucandra/internal/kernel"
)

// For every kind but words, the values stream is a column of ranks. A rank is a term's ordinal plus
// one, and 0 stands for no value. The stream has the zigzag change of each document's lowest rank,
// and then, if there are any, the number of further ranks, their documents' zigzag changes, and
// those ranks, all in order of rank.

// minRun is the least that runs must average to be worth listing.
const minRun = 8

// Column maps documents to the ranks of their values.
type Column struct {
	// Lowest and Highest have each document's extreme ranks, or 0. Without lists they are one slice.
	Lowest, Highest []uint32
	// Without lists, Narrow is Lowest in bytes if there are few enough terms, and Runs is Lowest if
	// neighbours mostly share a value.
	Narrow []uint8
	Runs   []kernel.Run
	// more[moreStarts[doc]:moreStarts[doc+1]] is a document's other ranks, ascending.
	moreStarts, more []uint32
}

// HasLists reports whether any document has several values.
func (c *Column) HasLists() bool { return c.more != nil }

// More returns a document's ranks after its lowest, in a column that has lists.
func (c *Column) More(doc uint32) []uint32 { return c.more[c.moreStarts[doc]:c.moreStarts[doc+1]] }

// WantColumn adds the column to the next round trip.
func (fd *Field) WantColumn(f *Fetch) { fd.wantAll(f, valuesStream, columnPiece) }

// Column returns the column of a field that does not hold words.
func (fd *Field) Column(f *Fetch) (*Column, error) {
	return cached(f, fd.key(columnPiece, 0), func() (*Column, int64, error) { return fd.readColumn(f) })
}

func (fd *Field) readColumn(f *Fetch) (*Column, int64, error) {
	d, err := fd.readAll(f, valuesStream)
	if err != nil {
		return nil, 0, err
	}
	c := &Column{Lowest: d.changes(fd.segmentDocs, fd.Terms)}
	var docs, ranks []uint32
	if len(d.data) > 0 {
		count := d.int(math.MaxInt32)
		docs, ranks = d.changes(count, fd.segmentDocs-1), d.changes(count, fd.Terms)
	}
	if !d.done() {
		return nil, 0, fd.corrupt(f, valuesStream)
	}
	c.Highest = c.Lowest
	if len(docs) > 0 {
		c.moreStarts, c.more = groupBy(docs, ranks, fd.segmentDocs)
		c.Highest = append([]uint32(nil), c.Lowest...)
		for i, doc := range docs {
			c.Highest[doc] = ranks[i]
		}
		return c, int64(12*len(c.Lowest) + 4*len(c.more)), nil
	}
	if c.Runs = kernel.Runs(c.Lowest, len(c.Lowest)/minRun); fd.Terms <= math.MaxUint8 {
		c.Narrow = make([]uint8, len(c.Lowest))
		for doc, rank := range c.Lowest {
			c.Narrow[doc] = uint8(rank)
		}
	}
	return c, int64(4*len(c.Lowest) + len(c.Narrow) + 8*len(c.Runs)), nil
}

// changes reads a list of zigzag changes, as values up to limit.
func (d *decoder) changes(count, limit int) []uint32 {
	values := d.packed(nil, count)
	var value, highest uint32
	for i, code := range values {
		value = kernel.UnZigZag(code, value)
		values[i], highest = value, max(highest, value)
	}
	if len(values) > 0 && int(highest) > limit {
		d.fail()
	}
	return values
}

// appendChanges destroys values.
func appendChanges(dst []byte, values []uint32) []byte {
	var previous uint32
	for i, value := range values {
		values[i], previous = kernel.ZigZag(value, previous), value
	}
	return kernel.AppendPacked(dst, values)
}

// groupBy sorts values stably by their keys, which are below limit. Key k has sorted[starts[k]:starts[k+1]].
func groupBy(keys, values []uint32, limit int) (starts, sorted []uint32) {
	starts, sorted = make([]uint32, limit+2), make([]uint32, len(values))
	for _, key := range keys {
		starts[key+2]++
	}
	for i := 2; i < len(starts); i++ {
		starts[i] += starts[i-1]
	}
	for i, key := range keys {
		sorted[starts[key+1]] = values[i]
		starts[key+1]++
	}
	return starts[:limit+1], sorted
}

// Order lists a column's documents by rank and then by number, once for each of their values.
type Order struct {
	// Rank r has Docs[Starts[r]:Starts[r+1]]. Those of rank 0 have no value.
	Docs, Starts []uint32
}

// Order returns the documents of a column in the order of their values.
func (fd *Field) Order(f *Fetch) (*Order, error) {
	return cached(f, fd.key(orderPiece, 0), func() (*Order, int64, error) {
		c, err := fd.Column(f)
		if err != nil {
			return nil, 0, err
		}
		ranks, docs := c.Lowest, make([]uint32, 0, len(c.Lowest)+len(c.more))
		if c.HasLists() {
			ranks = make([]uint32, 0, cap(docs))
		}
		for doc, rank := range c.Lowest {
			if docs = append(docs, uint32(doc)); c.HasLists() {
				ranks = append(append(ranks, rank), c.More(uint32(doc))...)
				for len(docs) < len(ranks) {
					docs = append(docs, uint32(doc))
				}
			}
		}
		o := &Order{}
		o.Starts, o.Docs = groupBy(ranks, docs, fd.Terms+1)
		return o, int64(4 * (len(o.Docs) + len(o.Starts))), nil
	})
}

// columnWriter makes a column from postings that come in order of rank.
type columnWriter struct {
	lowest, moreDocs, moreRanks []uint32
	docs                        int
}

func (w *columnWriter) reset(docs int) {
	*w = columnWriter{lowest: resize(w.lowest, docs), moreDocs: w.moreDocs[:0], moreRanks: w.moreRanks[:0]}
	clear(w.lowest)
}

func (w *columnWriter) add(rank uint32, docs []uint32) {
	for _, doc := range docs {
		if w.lowest[doc] == 0 {
			w.lowest[doc] = rank
			w.docs++
		} else {
			w.moreDocs, w.moreRanks = append(w.moreDocs, doc), append(w.moreRanks, rank)
		}
	}
}

func (w *columnWriter) appendTo(dst []byte) []byte {
	dst = appendChanges(dst, w.lowest)
	if len(w.moreDocs) > 0 {
		dst = appendChanges(appendChanges(appendInt(dst, len(w.moreDocs)), w.moreDocs), w.moreRanks)
	}
	return dst
}

// resize returns a slice of n elements with any contents, in s's memory if that is enough.
func resize[T any](s []T, n int) []T {
	if cap(s) < n {
		return kernel.MakeLarge[T](n + n/16)[:n]
	}
	return s[:n]
}
