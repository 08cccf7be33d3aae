package search

import "slices"

// mergeSegments makes the best hits of each segment's rows. Their terms come in one round trip.
func (o *order) mergeSegments(x *execution) {
	// A search that has read nothing so far is unlikely to need to now.
	if len(o.sorted) > 1 && x.fetch.Cost.RoundTrips > 0 {
		for i := range o.sorted {
			o.sorted[i].wantTerms()
		}
	}
	for i := range o.sorted {
		if o.best = o.sorted[i].appendHits(o.best); i > 0 {
			slices.SortFunc(o.best, o.compare)
			o.best = o.best[:min(len(o.best), o.limit)]
		}
	}
}

func (s *sorter) wantTerms() {
	for _, key := range s.keys {
		for _, c := range key.columns {
			for _, row := range s.rows {
				if rank := c.ranks[row.doc]; rank != 0 {
					c.field.WantPage(&s.fetch, c.field.PageAt(int(rank)-1))
				}
			}
		}
	}
}

// appendHits reads the terms of the rows' values.
func (s *sorter) appendHits(hits []sortedHit) []sortedHit {
	values := make([]sortValue, len(s.rows)*len(s.keys))
	hits = slices.Grow(hits, len(s.rows))
	for i, row := range s.rows {
		hits = append(hits, sortedHit{values[i*len(s.keys):][:len(s.keys)], s.base + row.doc, row.score})
	}
	for k := range s.keys {
		key := &s.keys[k]
		for i, row := range s.rows {
			if value := &values[i*len(s.keys)+k]; key.Field == ByScore || key.Field == ByDoc {
				*value = numberValue(uint32(key.directed(s.code(key, row))))
			} else {
				value.kind = missing
			}
		}
		for _, c := range key.columns {
			var wanted []int
			mark := s.batches.used
			ranks := s.batches.take(len(s.rows))[:0]
			for i, row := range s.rows {
				if rank := c.ranks[row.doc]; rank != 0 && values[i*len(s.keys)+k].kind == missing {
					wanted, ranks = append(slices.Grow(wanted, len(s.rows)-i), i), append(ranks, rank)
				}
			}
			s.eachTerm(c.field, ranks, func(i int, term string) { values[wanted[i]*len(s.keys)+k] = sortValue{uint8(c.kind), term} })
			s.batches.release(mark)
		}
	}
	return hits
}
