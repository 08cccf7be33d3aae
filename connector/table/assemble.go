package table

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/lucandra/lucandra/internal/cqltype"
	"github.com/lucandra/lucandra/schema"
)

// nameEscape goes before the name of a wide row that would collide with a key or static column's field.
const nameEscape = "~"

// assembler turns rows, in the table's order, into documents.
type assembler struct {
	table *Table
	// emit is given bytes that are reused afterwards. A document that is too large has no source.
	emit func(id, source []byte, expires time.Time)

	open             bool
	id, source, name []byte
	key              []cell
	life             lifetime
}

// lifetime is how long the last of a document's cells will live.
type lifetime struct {
	until   int64 // Unix seconds
	forever bool
}

func (l *lifetime) include(columns []column, first int, row []cell, now time.Time) {
	for i := first; i < len(columns) && !l.forever; i++ {
		if c := &columns[i]; row[i] != nil && c.ttl != 0 {
			ttl, someNull := c.typ.Greatest(row[c.ttl])
			// A user type's null fields have no TTL either.
			l.forever = ttl == 0 || someNull && c.typ.Kind != cqltype.User
			l.until = max(l.until, now.Unix()+ttl)
		}
	}
}

func (a *assembler) add(row []cell, now time.Time) (err error) {
	t := a.table
	if !a.open || !slices.EqualFunc(a.key, row[:t.identity], func(a, b cell) bool { return bytes.Equal(a, b) }) {
		a.flush()
		if err := a.start(row); err != nil {
			return err
		}
	}
	if row[t.firstStatic-1] == nil { // A partition that has only static values.
		a.life.include(t.columns[:t.firstRegular], t.firstStatic, row, now)
	} else if a.life.include(t.columns, t.firstRegular, row, now); t.wide && len(a.source) <= schema.MaxDocumentSize {
		err = a.addWideField(row)
	}
	if !t.wide && err == nil {
		a.flush()
	}
	return err
}

func (a *assembler) start(row []cell) (err error) {
	t := a.table
	a.open, a.life, a.key = true, lifetime{}, append(a.key[:0], row[:t.identity]...)
	if a.id, err = t.appendID(a.id[:0], a.key); err != nil {
		return err
	}
	a.source = append(a.source[:0], '{')
	for i := range t.columns {
		if t.isField(i) && err == nil {
			err = a.addColumn(&t.columns[i], row[i])
		}
	}
	return err
}

// addColumn, like addWideField, leaves a comma after the member.
func (a *assembler) addColumn(c *column, value cell) (err error) {
	a.source = append(a.source, c.member...)
	return a.addValue(c, value)
}

func (a *assembler) addValue(c *column, value cell) error {
	source, err := c.typ.AppendJSON(a.source, value)
	if err != nil {
		return fmt.Errorf("row %.80q, column %s: %w", a.id, c.quoted, errors.Join(err, ErrUnusable))
	}
	a.source = append(source, ',')
	return nil
}

func (a *assembler) addWideField(row []cell) (err error) {
	t := a.table
	if a.name, err = t.columns[t.identity].typ.AppendText(a.name[:0], row[t.identity]); err != nil {
		return err
	}
	if t.collides(a.name) {
		a.name = slices.Insert(a.name, 0, nameEscape[0])
	}
	a.source = append(schema.AppendQuoted(a.source, a.name), ':')
	switch last := len(t.columns) - 1; {
	case last == t.firstRegular && row[last] == nil: // A plain null would mean that there is no such row.
		a.source = append(cqltype.AppendUnindexed(a.source, "null"), ',')
		return nil
	case last == t.firstRegular:
		return a.addValue(&t.columns[last], row[last])
	}
	a.source = append(a.source, '{')
	for i := t.firstRegular; i < len(t.columns) && err == nil; i++ {
		err = a.addColumn(&t.columns[i], row[i])
	}
	a.source = append(a.source[:len(a.source)-1], "},"...)
	return err
}

// collides reports whether a name is that of a key or static column's field, after any escapes.
func (t *Table) collides(name []byte) bool {
	for {
		if i, ok := t.position[string(name)]; ok && t.isField(i) {
			return true
		}
		var escaped bool
		if name, escaped = bytes.CutPrefix(name, []byte(nameEscape)); !escaped {
			return false
		}
	}
}

// flush ends the document in hand, if there is one.
func (a *assembler) flush() {
	if !a.open {
		return
	}
	a.open = false
	var expires time.Time
	if !a.life.forever && a.life.until != 0 {
		expires = time.Unix(a.life.until, 0)
	}
	if len(a.source) > schema.MaxDocumentSize {
		a.emit(a.id, nil, expires)
		return
	}
	a.source[len(a.source)-1] = '}'
	a.emit(a.id, a.source, expires)
}

// appendID spells a key of one column as text, and a composite key as a JSON list of such texts.
func (t *Table) appendID(dst []byte, key []cell) (_ []byte, err error) {
	if t.identity == 1 {
		return t.columns[0].typ.AppendText(dst, key[0])
	}
	dst = append(dst, '[')
	for i := range t.identity {
		start := len(dst)
		if key[i] == nil {
			dst = append(dst, "null,"...)
			continue
		}
		if dst, err = t.columns[i].typ.AppendText(dst, key[i]); err != nil {
			return nil, err
		}
		end := len(dst)
		dst = schema.AppendQuoted(dst, dst[start:])
		dst = append(append(dst[:start], dst[end:]...), ',')
	}
	return append(dst[:len(dst)-1], ']'), nil
}

// document completes what an assembler emitted.
func (t *Table) document(origin, id string, source []byte, expires time.Time) (schema.Document, error) {
	doc := schema.Document{ID: id, Source: source, Expires: expires, Origin: origin, Place: schema.Place{File: origin}}
	if len(source) == 0 {
		err := fmt.Errorf("%w: its rows make more than %d MiB of JSON", schema.ErrTooLarge, schema.MaxDocumentSize>>20)
		return doc, &schema.DocumentError{Place: doc.Place, ID: id, Err: err}
	}
	return doc, nil
}
