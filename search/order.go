package search

import (
	"cmp"
	"encoding/binary"
	"math"
	"slices"
	"strings"

	"github.com/lucandra/lucandra/internal/kernel"
	"github.com/lucandra/lucandra/schema"
)

const maxSortFields = 32

// order is a request's sort, with the best hits so far. With no keys it is by falling score.
type order struct {
	keys   []sortKey
	scored bool
	// limit has one more than the hits wanted, to tell whether there is a next page.
	limit int
	after *sortedHit
	// sorted has each segment's first matches, of which best is made.
	sorted []sorter
	best   []sortedHit
}

type sortKey struct {
	SortField
	kinds []*values
}

// sortValue is a document's value for one key, in a form that compares across segments.
type sortValue struct {
	// kind is a place in kindOrder, or missing.
	kind uint8
	term string
}

const missing = math.MaxUint8

// kindOrder is how values of different kinds in one field sort.
var kindOrder = [...]schema.Kind{schema.KindNumber, schema.KindDate, schema.KindBool, schema.KindWhole}

func kindPlace(kind schema.Kind) uint8 { return uint8(slices.Index(kindOrder[:], kind)) }

type sortedHit struct {
	values []sortValue
	doc    uint32
	score  float32
}

func (x *execution) newOrder(req *Request) order {
	o := order{scored: len(req.Sort) == 0, limit: req.Offset + req.Limit + 1}
	x.top.reset(o.limit)
	if len(req.Sort) == 1 && req.Sort[0] == (SortField{ByScore, true}) {
		o.scored = true
		return o
	}
	if len(req.Sort) > maxSortFields {
		x.refuse("a sort can have at most %d fields", maxSortFields)
		return o
	}
	for _, by := range req.Sort {
		key := sortKey{SortField: by}
		if by.Field == ByScore {
			o.scored = true
		} else if by.Field != ByDoc {
			key.kinds = x.columns(by.Field, "sorted by")
		}
		o.keys = append(o.keys, key)
	}
	return o
}

// columns returns the kinds of a field that sorts and facets read, and wants them.
func (x *execution) columns(name, use string) []*values {
	f := x.field(name)
	if f == nil {
		return nil
	}
	if f.declared == schema.Stored {
		x.refuse("field %q is only stored, so it cannot be %s; reindex it with another type", name, use)
	}
	kinds := f.sorted
	if last := len(kinds) - 1; last >= 0 && kinds[last].derived {
		kinds = append(kinds[:last:last], x.open(kinds[last]))
	}
	for _, v := range kinds {
		for _, fd := range v.in {
			if fd != nil {
				fd.WantColumn(&x.fetch)
			}
		}
	}
	return kinds
}

func (o *order) collect(x *execution, m matcher) {
	if len(o.keys) == 0 {
		x.rank(m.(scorer))
	} else {
		x.sortSegment(o, m)
	}
}

func (o *order) compare(a, b sortedHit) int {
	for i, key := range o.keys {
		left, right := a.values[i], b.values[i]
		if order := cmp.Or(cmp.Compare(left.kind, right.kind), strings.Compare(left.term, right.term)); order != 0 {
			if key.Descending && left.kind != missing && right.kind != missing {
				return -order
			}
			return order
		}
	}
	return cmp.Compare(a.doc, b.doc)
}

// hits fills in the page, and reports whether there is another.
func (o *order) hits(x *execution, req *Request, result *Result) (more bool) {
	keys := x.top.sorted()
	found := len(keys) + len(o.best)
	if found <= req.Offset {
		return false
	}
	result.Hits = make([]Hit, min(found-req.Offset, req.Limit))
	shown := make([]any, len(result.Hits)*len(req.Sort))
	for i := range result.Hits {
		hit := &result.Hits[i]
		if len(o.keys) == 0 {
			hit.Score, hit.Doc = splitKey(keys[found-1-req.Offset-i])
		} else {
			hit.Score, hit.Doc = o.best[req.Offset+i].score, o.best[req.Offset+i].doc
		}
		if len(shown) == 0 {
			continue
		}
		hit.SortValues, shown = shown[:len(req.Sort):len(req.Sort)], shown[len(req.Sort):]
		for k, by := range req.Sort {
			if by.Field == ByScore {
				hit.SortValues[k] = hit.Score
			} else if by.Field == ByDoc {
				hit.SortValues[k] = int(hit.Doc)
			} else if value := o.best[req.Offset+i].values[k]; value.kind != missing {
				hit.SortValues[k] = schema.Decode(kindOrder[value.kind], kernel.Bytes(value.term))
			}
		}
	}
	if len(o.keys) > 0 {
		o.best = o.best[:req.Offset+len(result.Hits)]
	}
	return found == o.limit
}

// numberValue is the sortValue of a score's bits or of a document's number.
func numberValue(number uint32) sortValue {
	return sortValue{term: string(binary.BigEndian.AppendUint32(nil, number))}
}

func (v sortValue) number() uint32 {
	var bytes [4]byte
	copy(bytes[:], v.term)
	return binary.BigEndian.Uint32(bytes[:])
}
