package table

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"hash/maphash"
	"slices"
	"strings"
	"time"

	"github.com/gocql/gocql"

	"github.com/lucandra/lucandra/internal/cql"
	"github.com/lucandra/lucandra/internal/cqltype"
	"github.com/lucandra/lucandra/schema"
)

// The rows of a wide document, which share a partition, go in batches of at most this much.
const (
	batchRows  = 30
	batchBytes = 1 << 20
)

// Apply writes a change at quorum with a Cassandra timestamp, in microseconds. Applying it again with the
// same timestamp changes nothing. A *schema.DocumentError means that the server will never take it.
func (t *Table) Apply(ctx context.Context, change *Change, timestamp int64) error {
	return t.apply(ctx, change, timestamp, true)
}

// apply can skip the check of lists when the change has never been sent.
func (t *Table) apply(ctx context.Context, change *Change, timestamp int64, maybeSent bool) error {
	for rows := change.rows; len(rows) > 0; {
		n := 1
		for size := rows[0].size(); n < min(len(rows), batchRows); n++ {
			if size += rows[n].size(); size > batchBytes {
				break
			}
		}
		again := maybeSent
		err := t.session.Retry(ctx, func() error {
			defer func() { again = true }()
			return t.send(ctx, change, rows[:n], timestamp, again)
		})
		if err != nil {
			return t.classify(change.ID, err)
		}
		rows = rows[n:]
	}
	return nil
}

func (t *Table) send(ctx context.Context, change *Change, rows []row, timestamp int64, again bool) error {
	if again && slices.ContainsFunc(t.columns, isCellList) {
		lock := &t.listLocks[maphash.Bytes(t.lockSeed, change.key[0])%uint64(len(t.listLocks))]
		lock.Lock()
		defer lock.Unlock()
		rows = slices.Clone(rows)
		for i := range rows {
			rows[i].set = slices.Clone(rows[i].set)
			if err := t.unsetWrittenLists(ctx, rows[i], timestamp); err != nil {
				return err
			}
		}
	}
	if len(rows) == 1 {
		s := t.statementFor(rows[0], change.expires)
		query := t.session.Query(s.text, s.values...)
		defer query.Release()
		return query.WithTimestamp(timestamp).WithContext(ctx).Exec()
	}
	batch := t.session.NewBatch(gocql.UnloggedBatch).WithContext(ctx).WithTimestamp(timestamp)
	for _, r := range rows {
		s := t.statementFor(r, change.expires)
		batch.Query(s.text, s.values...)
	}
	return t.session.ExecuteBatch(batch)
}

func (t *Table) statementFor(r row, expires time.Time) statement {
	if r.delete {
		return t.where("DELETE", r.cells)
	}
	s := statement{values: make([]any, 0, len(r.cells)+1)}
	if t.insertAll != "" && r.set[t.firstStatic-1] {
		s.text = t.insertAll
		for i := range r.cells {
			if s.values = append(s.values, &r.cells[i]); !r.set[i] {
				s.values[i] = gocql.UnsetValue
			}
		}
	} else {
		var columns []column
		var terms []string
		for i, c := range t.columns {
			switch {
			case r.set[i]:
				columns, terms = append(columns, c), append(terms, s.bind(c.typ, &r.cells[i]))
			case r.set[t.firstStatic-1] && c.typ.Kind != cqltype.Tuple: // Fewer statements to prepare.
				columns, terms, s.values = append(columns, c), append(terms, "?"), append(s.values, gocql.UnsetValue)
			}
		}
		s.text = t.insertText(columns, terms)
	}
	if expires.IsZero() {
		s.values = append(s.values, gocql.UnsetValue) // The table's default applies.
	} else {
		const twentyYears = 20 * 365 * 24 * 3600 // Cassandra's longest TTL
		s.values = append(s.values, min(max(expires.Unix()-time.Now().Unix(), 1), twentyYears))
	}
	return s
}

func (t *Table) insertText(columns []column, terms []string) string {
	return "INSERT INTO " + t.quoted() + " (" + columnList(columns) + ") VALUES (" + strings.Join(terms, ", ") + ") USING TTL ?"
}

func isCellList(c column) bool { return c.typ.Kind == cqltype.List && !c.typ.Frozen }

// unsetWrittenLists leaves out the lists that this write, or a later one, has set already. A list that is
// not frozen gets new cells from every write, so a repeat with one timestamp would double its elements.
func (t *Table) unsetWrittenLists(ctx context.Context, r row, timestamp int64) error {
	for i, c := range t.columns {
		if r.delete || !isCellList(c) || !r.set[i] || r.cells[i] == nil {
			continue
		}
		selector, key := c.quoted, r.cells[:t.firstStatic]
		if t.cellTimes {
			selector = "WRITETIME(" + c.quoted + ")"
		}
		if i < t.firstRegular {
			key = key[:t.firstClustering]
		}
		s := t.where("SELECT "+selector, key)
		var stored cell
		if err := t.session.Query(s.text+" LIMIT 1", s.values...).WithContext(ctx).Scan(&stored); errors.Is(err, gocql.ErrNotFound) {
			continue
		} else if err != nil {
			return err
		}
		if t.cellTimes {
			written, _ := c.typ.Greatest(stored)
			r.set[i] = written < timestamp
		} else {
			r.set[i] = !bytes.Equal(stored, r.cells[i])
		}
	}
	return nil
}

// classify tells a fault of the record from one of the table, and both from trouble that may pass.
func (t *Table) classify(id string, err error) error {
	mentions := func(phrases ...string) bool {
		text := strings.ToLower(err.Error())
		return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(text, phrase) })
	}
	switch code := cql.Code(err); {
	case code == gocql.ErrCodeUnauthorized, code == gocql.ErrCodeSyntax, cql.IsMissing(err), errors.Is(err, gocql.ErrSessionClosed),
		code == gocql.ErrCodeInvalid && mentions("undefined column", "unknown identifier", "consistency"):
		return fmt.Errorf("%s: %w: %w", t.Name(), ErrUnusable, err)
	case code == gocql.ErrCodeInvalid && !mentions("disk usage", "disk_usage"):
		return refusal(id, err)
	}
	return fmt.Errorf("%s: %w", t.Name(), err)
}

// Get reads the document that a change was about, as Scan would yield it. If its rows are gone, it has
// no Source.
func (t *Table) Get(ctx context.Context, change *Change) (doc schema.Document, err error) {
	doc = schema.Document{ID: change.ID}
	var tooLarge error
	documents := assembler{table: t, emit: func(id, source []byte, expires time.Time) {
		doc, tooLarge = t.document(t.Name(), string(id), bytes.Clone(source), expires)
	}}
	pages := pager{table: t, row: documents.add}
	key := change.key
	if key[len(key)-1] == nil { // The partition is a document only while it has no rows.
		key = key[:t.firstClustering]
		pages.row = func(cells []cell, now time.Time) error {
			if cells[t.firstClustering] != nil {
				return errEnough
			}
			return documents.add(cells, now)
		}
	}
	if err := pages.read(ctx, t.where("SELECT "+t.selection, key)); err != nil && !errors.Is(err, errEnough) {
		return doc, t.classify(change.ID, err)
	}
	documents.flush()
	return doc, tooLarge
}
