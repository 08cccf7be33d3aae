package search

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/lucandra/lucandra/internal/kernel"
	"github.com/lucandra/lucandra/internal/pattern"
	"github.com/lucandra/lucandra/internal/segment"
	"github.com/lucandra/lucandra/query"
)

// fuzzyTerms is how many terms a fuzzy word stands for, as in Lucene.
const fuzzyTerms = 50

// neighbour is a term near to a word, as one segment has it.
type neighbour struct {
	text       string
	similarity float32
	segment    int32
	ord        *uint32 // not read unless the term wins
}

// neighbours returns the terms within some edits of a word, by falling similarity and then in order.
// It may leave out those beyond the first limit distinct ones.
func (x *execution) neighbours(v *values, text string, edits, prefixLength, limit int) []neighbour {
	length, signature, distance := utf8.RuneCountInString(text), kernel.Signature(text), pattern.NewDistance(text)
	prefix := string([]rune(text)[:min(prefixLength, length)])
	within := &selection{low: prefix, high: afterPrefix(prefix)}
	x.wantSelection(v, within)
	x.wantLexicons(v, within)
	similarity := func(apart, other int) float32 { return 1 - float32(apart)/float32(max(min(length, other), 1)) }
	found := make([]neighbour, 0, 32)
	// Once limit terms are at least this similar, less similar ones cannot matter.
	floor := float32(-edits - 1)
	test := func(other int) kernel.Likeness {
		if other == segment.LongTerm {
			other = length
		}
		most := edits
		for most > 0 && similarity(most, other) < floor {
			most--
		}
		// An insertion cannot take a character away, nor a deletion add one.
		return kernel.Likeness{Needed: signature, Allowed: signature, Lacking: max(most-max(other-length, 0), 0), Extra: max(most-max(length-other, 0), 0)}
	}
	for number, fd := range v.in {
		if fd == nil {
			continue
		}
		start := len(found)
		x.eachAlike(fd, within, length-edits, length+edits, test, func(term string, ord *uint32) {
			apart, ok := distance.Within(kernel.Bytes(term), edits)
			if !ok {
				return
			}
			if s := similarity(apart, utf8.RuneCountInString(term)); s >= floor {
				found = append(found, neighbour{term, s, int32(number), ord})
			}
			if len(found)-start == 2*limit {
				slices.SortFunc(found[start:], compareNeighbours)
				found = found[:start+limit]
				floor = max(floor, found[len(found)-1].similarity)
			}
		})
	}
	slices.SortFunc(found, compareNeighbours)
	return found
}

// termOf looks a neighbour up in its segment.
func (x *execution) termOf(v *values, n neighbour) (t *segment.Term) {
	fd := v.in[n.segment]
	if t = fd.CachedTerm(&x.fetch, n.text); t == nil {
		x.eachPlace(fd, []uint32{*n.ord + 1}, func(_ int, page *segment.Page, i int) { t = fd.PageTerm(&x.fetch, page, i) })
	}
	return t
}

func compareNeighbours(a, b neighbour) int {
	if a.similarity != b.similarity {
		return cmp.Compare(b.similarity, a.similarity)
	}
	return strings.Compare(a.text, b.text)
}

// fuzzyPlan is an OR of the nearest terms, all weighed as the commonest of them is, so that a rare
// misspelling does not outrank the word itself.
func (x *execution) fuzzyPlan(v *values, q query.Fuzzy) *plan {
	clauses := x.planLists.take(fuzzyTerms)[:0]
	commonest := 0
	for _, n := range x.neighbours(v, x.normalized(v, q.Text), q.Edits, q.PrefixLength, fuzzyTerms) {
		if len(clauses) == 0 || clauses[len(clauses)-1].term.text != n.text {
			if len(clauses) == fuzzyTerms {
				break
			}
			p := x.termPlan(v, n.text)
			p.boost, p.term.found = max(n.similarity, 0), x.found.take(len(v.in))
			clauses = append(clauses, p)
		}
		t := &clauses[len(clauses)-1].term
		if t.found[n.segment] = x.termOf(v, n); x.err != nil {
			return nil
		}
		t.docFreq += t.found[n.segment].DocFreq()
		commonest = max(commonest, t.docFreq)
	}
	for _, clause := range clauses {
		clause.term.docFreq = commonest
	}
	return x.anyOf(clauses)
}
