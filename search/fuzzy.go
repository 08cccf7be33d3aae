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
	page       *segment.Page
	index      int32
	edits      int32
}

func (n *neighbour) docFreq() int { return int(n.page.DocFreqs[n.index]) }

// neighbours returns the terms within some edits of a word, by falling similarity and then in order.
// It may leave out those beyond the first limit distinct ones.
func (x *execution) neighbours(v *values, text string, edits, prefixLength, limit int) []neighbour {
	length, signature, distance := utf8.RuneCountInString(text), kernel.Signature(text), pattern.NewDistance(text)
	prefix := string([]rune(text)[:min(prefixLength, length)])
	within := &selection{low: prefix, high: afterPrefix(prefix)}
	if len(v.in) > 1 {
		x.wantSelection(v, within)
	}
	found := make([]neighbour, 0, 32)
	for number, fd := range v.in {
		if fd == nil {
			continue
		}
		// Pages come in order, so once limit terms are this similar, only better ones matter.
		floor, start := float32(-edits-1), len(found)
		x.eachPage(fd, within, func(page *segment.Page, from, to int) {
			x.eachNear(page, from, to, length-edits, length+edits, signature, signature, edits, func(i int) {
				term := page.Term(i)
				if apart, ok := distance.Within(kernel.Bytes(term), edits); ok {
					similarity := 1 - float32(apart)/float32(max(min(length, utf8.RuneCountInString(term)), 1))
					if similarity > floor {
						found = append(found, neighbour{term, similarity, int32(number), page, int32(i), int32(apart)})
					}
				}
			})
			if len(found)-start >= 2*limit {
				slices.SortFunc(found[start:], compareNeighbours)
				found = found[:start+limit]
				floor = found[len(found)-1].similarity
			}
		})
	}
	slices.SortFunc(found, compareNeighbours)
	return found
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
		t.found[n.segment] = v.in[n.segment].PageTerm(&x.fetch, n.page, int(n.index))
		t.docFreq += n.docFreq()
		commonest = max(commonest, t.docFreq)
	}
	for _, clause := range clauses {
		clause.term.docFreq = commonest
	}
	return x.anyOf(clauses)
}
