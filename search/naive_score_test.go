package search_test

import (
	"slices"
	"strings"

	"github.com/lucandra/lucandra/query"
)

// naiveScores has a score for each document number, or naiveMiss. It is nil for a query that says
// nothing, such as a stop word.
type naiveScores []float64

const naiveMiss = -1

func (w *naiveWorld) each(score func(number int, d *naiveDoc) (float64, bool)) naiveScores {
	scores := make(naiveScores, len(w.docs))
	for number, d := range w.docs {
		s, matches := score(number, d)
		if scores[number] = s; !matches {
			scores[number] = naiveMiss
		}
	}
	return scores
}

func (w *naiveWorld) where(matches func(d *naiveDoc) bool) naiveScores {
	return w.each(func(_ int, d *naiveDoc) (float64, bool) { return 1, matches(d) })
}

func (w *naiveWorld) nothing() naiveScores { return w.where(func(*naiveDoc) bool { return false }) }

func (w *naiveWorld) rescored(inner naiveScores, change func(float64) float64) naiveScores {
	if inner == nil {
		return nil
	}
	return w.each(func(number int, _ *naiveDoc) (float64, bool) {
		return change(inner[number]), inner[number] != naiveMiss
	})
}

// score is the meaning of a query, by a scan of every document.
func (w *naiveWorld) score(q query.Query, defaults []string) naiveScores {
	all := func(queries []query.Query) (clauses []naiveScores) {
		for _, q := range queries {
			if scores := w.score(q, defaults); scores != nil {
				clauses = append(clauses, scores)
			}
		}
		return clauses
	}
	switch q := q.(type) {
	case query.All:
		return w.where(func(*naiveDoc) bool { return true })
	case query.None:
		return w.nothing()
	case query.IDs:
		return w.where(func(d *naiveDoc) bool { return slices.Contains(q.Values, d.ID) })
	case query.Exists:
		return w.where(func(d *naiveDoc) bool { return len(d.values[strings.Replace(q.Field, "meta", "meta.kind", 1)]) > 0 })
	case query.Boost:
		return w.rescored(w.score(q.Query, defaults), func(s float64) float64 { return s * float64(q.Factor) })
	case query.Constant:
		return w.rescored(w.score(q.Query, defaults), func(float64) float64 { return 1 })
	case query.DisMax:
		clauses := all(q.Queries)
		if len(clauses) == 0 && len(q.Queries) > 0 {
			return nil
		}
		return w.each(func(number int, _ *naiveDoc) (float64, bool) {
			sum, best, count := naiveTally(clauses, number)
			return best + float64(q.Tie)*(sum-best), count > 0
		})
	case query.Bool:
		if len(q.Must)+len(q.Should)+len(q.Filter)+len(q.MustNot) == 0 || len(all(q.Filter)) < len(q.Filter) {
			return w.nothing()
		}
		should := all(q.Should)
		least := q.MinShould.Of(len(should))
		if len(should) == 0 && len(q.Should) > 0 {
			least = 0
		}
		return w.boolean(all(q.Must), should, all(q.Filter), all(q.MustNot), least)
	}
	if field, _ := query.FieldOf(q); field != "" {
		return w.scoreLeaf(field, q)
	}
	var fields []naiveScores
	for _, field := range defaults {
		fields = append(fields, w.scoreLeaf(field, q))
	}
	return w.boolean(nil, fields, nil, nil, 0)
}

func naiveTally(clauses []naiveScores, number int) (sum, best float64, count int) {
	for _, clause := range clauses {
		if s := clause[number]; s != naiveMiss {
			sum, best, count = sum+s, max(best, s), count+1
		}
	}
	return sum, best, count
}

func (w *naiveWorld) boolean(must, should, filter, mustNot []naiveScores, least int) naiveScores {
	switch {
	case len(must)+len(filter) > 0:
	case len(should) > 0:
		least = max(least, 1)
	case len(mustNot) > 0:
		must = []naiveScores{w.score(query.All{}, nil)}
	default:
		return nil
	}
	return w.each(func(number int, _ *naiveDoc) (float64, bool) {
		required, _, musts := naiveTally(must, number)
		optional, _, shoulds := naiveTally(should, number)
		_, _, filters := naiveTally(filter, number)
		_, _, excluded := naiveTally(mustNot, number)
		return required + optional, musts == len(must) && filters == len(filter) && shoulds >= least && excluded == 0
	})
}
