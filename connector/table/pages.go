package table

import (
	"context"
	"time"

	"github.com/gocql/gocql"

	"github.com/lucandra/lucandra/internal/cqltype"
)

// Pages start small and grow towards pageBytes, because the server counts only rows.
const (
	firstPageRows = 100
	maxPageRows   = 5000
	pageBytes     = 1 << 20
)

// cell is a value in its wire form, which the driver passes through. Null is nil.
type cell []byte

func (c *cell) MarshalCQL(gocql.TypeInfo) ([]byte, error) { return *c, nil }

func (c *cell) UnmarshalCQL(_ gocql.TypeInfo, data []byte) error {
	*c = data
	return nil
}

// pager reads a statement's rows a page at a time. A page that fails is asked for again, smaller.
type pager struct {
	table *Table
	rows  int
	// row is called with each row and the time when it arrived; endOfPage may be nil.
	row       func(cells []cell, now time.Time) error
	endOfPage func() error
}

func (p *pager) read(ctx context.Context, s statement) error {
	p.rows = max(p.rows, firstPageRows)
	for state := []byte(nil); ; {
		var page *gocql.Iter
		err := p.table.session.Retry(ctx, func() error {
			page = p.table.session.Query(s.text, s.values...).WithContext(ctx).NoSkipMetadata().PageSize(p.rows).PageState(state).Iter()
			if page.NumRows() > 0 {
				return nil
			}
			err := page.Close()
			if err != nil {
				p.rows = max(p.rows/4, 1)
			}
			return err
		})
		if err == nil {
			state = page.PageState()
			err = p.readPage(page)
		}
		if err != nil || len(state) == 0 {
			return err
		}
	}
}

func (p *pager) readPage(page *gocql.Iter) error {
	cells, targets := rawTargets(page.Columns())
	now, size := time.Now(), 1
	for page.Scan(targets...) {
		for _, c := range cells {
			size += len(c)
		}
		if err := p.row(cells, now); err != nil {
			return err
		}
	}
	if n := page.NumRows(); n > 0 {
		p.rows = max(min(int(int64(n)*pageBytes/int64(size)), 4*p.rows, maxPageRows), 1)
	}
	if err := page.Close(); err != nil || p.endOfPage == nil {
		return err
	}
	return p.endOfPage()
}

// rawTargets prepares to scan every column as bytes. The driver takes a tuple apart, which would make a
// null tuple look like a tuple of nulls, so it is told that the column is a blob. It still counts a
// target for each of the tuple's fields. The columns must be the page's own, and not the cached ones.
func rawTargets(columns []gocql.ColumnInfo) ([]cell, []any) {
	cells := make([]cell, len(columns))
	targets := make([]any, len(columns))
	for i, c := range columns {
		targets[i] = &cells[i]
		if tuple, ok := c.TypeInfo.(gocql.TupleTypeInfo); ok {
			columns[i].TypeInfo = gocql.NewNativeType(tuple.Version(), gocql.TypeBlob, "")
			targets = append(targets, make([]any, len(tuple.Elems)-1)...)
		}
	}
	return cells, targets
}

// statement is CQL with the values for its markers.
type statement struct {
	text   string
	values []any
}

// bind returns the term for a value. The driver cannot bind a whole tuple, so that is spelled out.
func (s *statement) bind(t *cqltype.Type, value *cell) string {
	switch {
	case t.Kind != cqltype.Tuple:
		s.values = append(s.values, value)
		return "?"
	case *value == nil:
		return "null"
	}
	term, rest := "", []byte(*value)
	for _, part := range t.Parts {
		var field cell
		field, rest, _ = cqltype.Cut(rest)
		term += ", " + s.bind(part, &field)
	}
	return "(" + term[2:] + ")"
}

// where makes a statement about the rows whose first key columns have these values.
func (t *Table) where(head string, key []cell) statement {
	s := statement{text: head + " FROM " + t.quoted()}
	before := " WHERE "
	for i := range key {
		term := s.bind(t.columns[i].typ, &key[i])
		s.text, before = s.text+before+t.columns[i].quoted+" = "+term, " AND "
	}
	return s
}
