package table

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/lucandra/lucandra/codec"
	"github.com/lucandra/lucandra/internal/cqltype"
	"github.com/lucandra/lucandra/schema"
)

// MaxRowSize is the most bytes of values that are written to one row. Cassandra takes 16 MiB at a time.
const MaxRowSize = 15 << 20

// Change is one record, converted and ready to be written.
type Change struct {
	// ID is the id that Scan gives the record's document.
	ID string
	// Scope is the same for any two changes that can write the same cell.
	Scope string
	// Dropped names the record's fields that the table has no place for.
	Dropped []string

	// key is the id's columns. For a partition with only static values, the clustering ones are nil.
	key     []cell
	rows    []row
	expires time.Time
	size    int
}

// row is a value for each column, or with delete, for the first key columns.
type row struct {
	cells  []cell
	set    []bool
	delete bool
}

func (t *Table) newRow(key []cell) row {
	r := row{cells: make([]cell, len(t.columns)), set: make([]bool, len(t.columns))}
	for i, value := range key {
		r.cells[i], r.set[i] = value, value != nil
	}
	return r
}

// converter holds the values of one Change.
type converter struct {
	*Table
	encoder cqltype.Encoder
	room    []byte
}

func (c *converter) put(r row, i int, raw []byte) error {
	r.cells[i], r.set[i] = nil, true
	if cqltype.IsNull(raw) {
		return nil
	}
	room, err := c.encoder.Append(c.room, c.columns[i].typ, raw)
	if err != nil {
		return fmt.Errorf("column %s: %w", c.columns[i].quoted, err)
	}
	r.cells[i], c.room = room[len(c.room):], room
	if size := len(r.cells[i]); i < c.firstStatic && size > math.MaxUint16 {
		return fmt.Errorf("key column %s has %d bytes, and Cassandra takes %d", c.columns[i].quoted, size, math.MaxUint16)
	}
	return nil
}

// Convert prepares a document for Apply, matching fields to columns by name. An absent field is left
// unset and a null deletes. Any error is a *schema.DocumentError.
func (t *Table) Convert(doc schema.Document) (*Change, error) {
	change, err := t.convert(doc.Source)
	if err != nil {
		return nil, &schema.DocumentError{Place: doc.Place, ID: doc.ID, Err: err}
	}
	change.expires = doc.Expires
	return change, nil
}

func (t *Table) convert(source []byte) (*Change, error) {
	if err := checkObject(source); err != nil {
		return nil, err
	}
	c := converter{Table: t, room: make([]byte, 0, len(source))}
	first := t.newRow(nil)
	var names, values [][]byte
	for name, raw := range schema.Members(source) {
		switch i, ok := t.position[string(name)]; {
		case ok && t.isField(i):
			if err := c.put(first, i, raw); err != nil {
				return nil, err
			}
		case t.wide:
			names, values = append(names, name), append(values, raw)
		default:
			c.encoder.Dropped = append(c.encoder.Dropped, string(name))
		}
	}
	key := first.cells[:t.identity:t.identity]
	change := &Change{key: key}
	staticOnly := len(names) == 0 && t.isStaticOnly(first)
	if err := t.requireKey(first, staticOnly); err != nil {
		return nil, err
	}
	if t.wide || staticOnly { // Static values are written without a clustering key.
		first.set = slices.Clone(first.set)
		clear(first.set[t.firstClustering:t.firstStatic])
		clear(first.set[t.firstRegular:])
	}
	if !t.wide || slices.Contains(first.set[t.firstStatic:], true) {
		change.rows = append(change.rows, first)
	}
	seen := map[string]bool{}
	for i, name := range slices.Backward(names) { // The last of equal names wins, as it does for columns.
		r, err := c.wideRow(key, name, values[i])
		if err != nil {
			return nil, fmt.Errorf("field %.80q: %w", name, err)
		}
		if stored := string(r.cells[t.identity]); !seen[stored] {
			seen[stored], change.rows = true, append(change.rows, r)
		}
	}
	change.Dropped = c.encoder.Dropped
	return change, t.finish(change)
}

// checkObject refuses anything but one JSON object in UTF-8.
func checkObject(source []byte) error {
	lenient := jsontext.AllowDuplicateNames(true)
	if value := jsontext.Value(source); value.Kind() == '{' && value.IsValid(lenient) {
		return nil
	}
	if _, err := jsontext.AppendFormat(nil, source, lenient); err != nil {
		return fmt.Errorf("not valid JSON: %w", err)
	}
	return fmt.Errorf("want a JSON object, not %.40s", bytes.TrimSpace(source))
}

// isStaticOnly recognises how Scan shows a partition with static values and no rows.
func (t *Table) isStaticOnly(r row) bool {
	hasValue := func(cells []cell) bool { return slices.ContainsFunc(cells, func(c cell) bool { return c != nil }) }
	return hasValue(r.cells[t.firstStatic:t.firstRegular]) && !hasValue(r.cells[t.firstClustering:t.firstStatic]) &&
		!hasValue(r.cells[t.firstRegular:]) && !slices.Contains(r.set[t.firstClustering:t.identity], false)
}

func (t *Table) requireKey(r row, staticOnly bool) error {
	for i, c := range t.columns[:t.identity] {
		switch {
		case !r.set[i]:
			return fmt.Errorf("the key field %s is missing", c.quoted)
		case r.cells[i] == nil && (i < t.firstClustering || !staticOnly):
			return fmt.Errorf("the key field %s is null", c.quoted)
		case t.firstClustering == 1 && len(r.cells[0]) == 0:
			return fmt.Errorf("the key field %s is empty", c.quoted)
		}
	}
	return nil
}

func (c *converter) wideRow(key []cell, name, raw []byte) (row, error) {
	r := c.newRow(key)
	if c.collides(name) {
		name = name[len(nameEscape):]
	}
	if err := c.put(r, c.identity, c.columns[c.identity].typ.FromText(name)); err != nil {
		return r, err
	}
	inner, wrapped := cqltype.Unwrap(raw)
	switch _, encoded := codec.ParseJSON(raw); {
	case cqltype.IsNull(raw):
		return row{cells: r.cells[:c.firstStatic], delete: true}, nil
	case len(c.columns) == c.firstRegular+1:
		if wrapped && cqltype.IsNull(inner) {
			raw = inner
		}
		return r, c.put(r, c.firstRegular, raw)
	case raw[0] != '{' || encoded:
		return r, fmt.Errorf("want an object with the columns %s", columnList(c.columns[c.firstRegular:]))
	}
	for member, value := range schema.Members(raw) {
		if i := c.position[string(member)]; i < c.firstRegular {
			c.encoder.Dropped = append(c.encoder.Dropped, string(member))
		} else if err := c.put(r, i, value); err != nil {
			return r, err
		}
	}
	return r, nil
}

func (r row) size() (size int) {
	for _, value := range r.cells {
		size += len(value) + 8
	}
	return size
}

// finish sets the id, the scope and the size.
func (t *Table) finish(change *Change) error {
	for _, r := range change.rows {
		size := r.size()
		if size > MaxRowSize {
			return fmt.Errorf("a row would have %d bytes, and the limit is %d MiB", size, MaxRowSize>>20)
		}
		change.size += size
	}
	var room [64]byte
	id, err := t.appendID(room[:0], change.key)
	change.ID = string(id)
	if change.Scope = change.ID; t.firstStatic < t.firstRegular {
		change.Scope = fmt.Sprint(change.key[:t.firstClustering])
	}
	return err
}

// Deletion prepares the removal of a document's rows. A key of one column is given as text. A composite
// key is a JSON list in the order of the primary key, or an object of its fields. Any error is a
// *schema.DocumentError.
func (t *Table) Deletion(id string) (*Change, error) {
	change, err := t.deletion([]byte(id))
	if err != nil {
		return nil, refusal(id, err)
	}
	return change, nil
}

func (t *Table) deletion(id []byte) (*Change, error) {
	raws := make([][]byte, t.identity)
	switch list := slices.Collect(schema.Elements(id)); {
	case t.identity == 1:
		raws[0] = t.columns[0].typ.FromText(id)
	case checkObject(id) == nil:
		for name, raw := range schema.Members(id) {
			if i, ok := t.position[string(name)]; ok && i < t.identity {
				raws[i] = raw
			}
		}
	case len(list) == t.identity && json.Valid(id):
		for i, raw := range list {
			if text, ok := schema.Unquote(raw); ok {
				raw = t.columns[i].typ.FromText(text)
			}
			raws[i] = raw
		}
	default:
		return nil, errors.New("a key must be a JSON list or object of " + columnList(t.columns[:t.identity]))
	}
	c := converter{Table: t, room: []byte{}}
	r := t.newRow(nil)
	for i, raw := range raws {
		if raw == nil {
			continue
		}
		if err := c.put(r, i, raw); err != nil {
			return nil, err
		}
	}
	if err := t.requireKey(r, false); err != nil {
		return nil, err
	}
	key := r.cells[:t.identity]
	change := &Change{key: key, rows: []row{{cells: key, delete: true}}}
	return change, t.finish(change)
}
