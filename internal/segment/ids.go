package segment

// Place is a document in one of a list of segments.
type Place struct {
	Segment int
	Doc     uint32
}

// WantID adds the rows of FindID to the next round trip.
func (s *Segment) WantID(f *Fetch, id string) {
	if s.ids != nil {
		s.ids.wantTerm(f, id, NeedCount)
	}
}

// FindID returns every document with an id in ascending order, tombstones included.
func (s *Segment) FindID(f *Fetch, id string) ([]uint32, error) {
	if s.ids == nil {
		return nil, nil
	}
	e, err := s.ids.find(f, id)
	if err != nil || e.docFreq == 0 {
		return nil, err
	}
	var p Postings
	_, err = s.ids.readPostings(f, &e, &p)
	return p.Docs, err
}

// EachID yields every id of the segments in order, with the documents that have it in ascending
// order. The arguments are valid only during the call.
func EachID(f *Fetch, segments []*Segment, yield func(id []byte, places []Place) error) error {
	fields := make([]*Field, len(segments))
	for i, s := range segments {
		fields[i] = s.ids
	}
	var places []Place
	return eachTerm(f, fields, func(cursors []numberedCursor) error {
		places = places[:0]
		for _, c := range cursors {
			if c.DocFreq() == 1 {
				places = append(places, Place{c.number, c.entries.firstDoc})
				continue
			}
			p, err := c.Postings(false)
			if err != nil {
				return err
			}
			for _, doc := range p.Docs {
				places = append(places, Place{c.number, doc})
			}
		}
		return yield(cursors[0].Term(), places)
	})
}
