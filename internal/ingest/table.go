package ingest

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/lucandra/lucandra/schema"
)

// The first rows of a table decide its header and the kinds of its columns.
const (
	sampleRows = 5000
	sampleSize = 2 << 20
)

// table turns the rows of a CSV or TSV file into documents.
type table struct {
	*input
	conventions
	columns []column
	header  row
	width   int // cells that a row must have
	count   int // rows so far
	links   bool
}

func (in *input) readTable(head []byte, format string) error {
	t := &table{input: in, conventions: conventions{
		delimiter:  in.chooseDelimiter(head, format),
		givenMark:  decimalNames[in.options.Decimal],
		givenOrder: orderNames[in.options.DateOrder],
	}}
	rows := newRowReader(in.window, in.charset, t.delimiter)
	sample, err := rows.sample(sampleRows, sampleSize)
	if err != nil || len(sample) == 0 {
		return err
	}
	if sample, err = t.setUp(sample); err != nil {
		return err
	}
	for _, r := range sample {
		if err := t.add(r); err != nil {
			return err
		}
	}
	for {
		r, err := rows.next()
		if err == nil {
			err = t.add(r)
		} else if unlessEOF(err) == nil {
			return in.releaseBookmarks()
		}
		if err != nil {
			return err
		}
	}
}

// setUp finds the columns and returns the sampled rows that are data.
func (t *table) setUp(sample []row) (data []row, err error) {
	var names []string
	if names, t.header, data, err = t.findHeader(sample); err != nil {
		return nil, err
	}
	if t.width = len(names); len(t.options.Columns) == 0 {
		t.width = t.header.width()
	}
	for _, field := range t.ids.fields {
		if !slices.Contains(names, field) {
			return nil, t.fail(0, "there is no column %q for --id; the columns are %.400q", field, names[:min(len(names), 50)])
		}
	}
	t.links = isBookmarkTable(names, t.width) && t.ids.fields == nil
	t.columns, t.orders = make([]column, len(names)), anyOrder
	for i, name := range names {
		c := &t.columns[i]
		*c = column{name: name, key: append(schema.AppendQuoted(nil, []byte(name)), ':'), declared: t.options.Fields[name]}
		if name == schema.IDField || carrierNamed(name) >= 0 || t.links && name != "added" {
			c.declared = schema.Text
		}
		cells := t.cellsOf(data, i)
		c.study(cells, &t.conventions)
		if advice := c.advise(cells); advice != "" {
			t.note(t.place(0), "%s", advice)
		}
		t.marks |= c.marks
		t.orders &= c.orders
	}
	if len(data) > 1 && t.isSecondHeader(data[0]) {
		data[0].err = errors.New("this row looks like units or column names rather than data; remove it, or leave it out with --skip-bad")
		if len(t.options.Columns) > 0 && t.header.line == 0 {
			data[0].err = fmt.Errorf("this row looks like a header; use --header-line %d to replace its names with --columns", data[0].line)
		}
	}
	return data, nil
}

// cellsOf returns the values of one column in the rows that fit the table.
func (t *table) cellsOf(rows []row, column int) (cells []string) {
	for _, r := range rows {
		if column < len(r.cells) && r.cells[column] != "" && t.checkWidth(r) == nil && !t.isHeader(r) && !hasTotalLabel(r) {
			cells = append(cells, r.cells[column])
		}
	}
	return cells
}

func (t *table) isHeader(r row) bool {
	return len(r.cells) > 1 && slices.Equal(r.cells, t.header.cells)
}

// isSecondHeader reports whether a row has words in place of all its numbers and dates, and either
// nothing else to say or, in a table with no header, a name for every column.
func (t *table) isSecondHeader(r row) bool {
	words, others := 0, 0
	for i, cell := range r.cells[:min(len(r.cells), len(t.columns))] {
		kind := classify(cell)
		switch typed := t.columns[i].kind >= numberCell; {
		case kind == blankCell:
		case kind != textCell || strings.ContainsAny(cell, "0123456789") && typed:
			return false
		case typed:
			words++
		case !strings.HasPrefix(cell, "(") && !strings.HasPrefix(cell, "["):
			others++
		}
	}
	return words > 0 && (others == 0 && len(t.columns) > 1 || t.header.line == 0 && words+others == len(t.columns))
}

func (t *table) checkWidth(r row) error {
	switch {
	case r.width() > len(t.columns):
		return fmt.Errorf("the row has %d cells, but the table has %d columns; put quotes around a cell that contains %q",
			r.width(), len(t.columns), t.delimiter)
	case len(r.cells) < t.width && !t.options.ShortRows && !t.links:
		return fmt.Errorf("the row has %d of the table's %d cells; if only its last ones are missing, use --short-rows", len(r.cells), t.width)
	}
	return nil
}

func (t *table) add(r row) error {
	if r.err == nil {
		r.err = t.checkWidth(r)
	}
	switch {
	case r.err != nil:
		return t.bad(r.line, r.err)
	case t.isHeader(r): // of another file that was appended to this one
		return nil
	case t.links:
		return t.addLink(r)
	case t.isTotals(r):
		t.note(t.place(r.line), "left out this row, which holds the totals of the others")
		return nil
	}
	t.count++
	if err := t.encode(r); err != nil {
		return t.refuse(r, err)
	}
	return t.record(t.source, r.line)
}

func (t *table) refuse(r row, err error) error {
	if errors.As(err, &ambiguity{}) {
		return t.fail(r.line, "%w", err)
	}
	return t.bad(r.line, err)
}

// encode sets t.source to the row as JSON.
func (t *table) encode(r row) (err error) {
	source := append(t.source[:0], '{')
	for i, cell := range r.cells[:min(len(r.cells), len(t.columns))] {
		c := &t.columns[i]
		if c.name == "" || cell == "" && (!slices.Contains(r.emptyText, i) || c.declared != schema.Inferred && c.kind != textCell) {
			continue
		}
		if len(source) > 1 {
			source = append(source, ',')
		}
		if source, err = c.appendValue(append(source, c.key...), cell, &t.conventions); err != nil {
			return err
		}
	}
	t.source = append(source, '}')
	return nil
}

// addLink adds a row of a table of bookmarks.
func (t *table) addLink(r row) error {
	b := bookmark{line: r.line}
	for i, cell := range r.cells[:r.width()] {
		switch c := &t.columns[i]; c.name {
		case "url":
			b.URL = cell
		case "title":
			b.Title = unguardFormula(cell)
		case "tags":
			b.Tags = splitTags(cell, true)
		case "folder":
			b.Folder = folderPath([]string{cell})
		case "description":
			b.Description = unguardFormula(cell)
		case "added":
			iso, err := c.date(cell, &t.conventions)
			if err != nil {
				return t.refuse(r, err)
			}
			b.Added = cmp.Or(iso, addedDate(cell), cell)
		}
	}
	return t.addBookmark(b)
}
