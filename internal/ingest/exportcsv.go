package ingest

import (
	"bufio"
	"bytes"
	"encoding/csv"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"slices"
	"strings"

	"github.com/lucandra/lucandra/schema"
)

// maxColumns is the most that spreadsheets open.
const maxColumns = 16384

// WriteCSV writes the documents as a table and returns how many there were. Nested objects become
// columns such as a.b, lists are written as JSON, and _id is added unless each id is in the id column.
// Columns are added for expiry times, versions and origins, if any document has one.
// Text that a spreadsheet would run as a formula gets a leading apostrophe, which a Reader takes off.
//
// The header needs every document's fields, so the rows wait in a temporary file.
func WriteCSV(w io.Writer, documents iter.Seq2[schema.Document, error]) (count int, err error) {
	spool, err := os.CreateTemp("", "lucandra-export-")
	if err != nil {
		return 0, err
	}
	// Where an open file can be removed, even a killed process leaves nothing behind.
	if os.Remove(spool.Name()) != nil {
		defer os.Remove(spool.Name())
	}
	defer spool.Close()

	s := sheet{names: []string{schema.IDField}, columns: map[string]int{}}
	for _, c := range carriers {
		s.names = append(s.names, c.name)
	}
	buffered := bufio.NewWriter(spool)
	rows := json.NewEncoder(buffered)
	for doc, err := range documents {
		if err != nil {
			return 0, err
		}
		if s.setRow(doc); len(s.names) > maxColumns {
			return 0, fmt.Errorf("the documents need more than %d columns; export them as JSON Lines", maxColumns)
		}
		if err := rows.Encode(s.row); err != nil {
			return 0, err
		}
		count++
	}
	if err := buffered.Flush(); err != nil || count == 0 {
		return 0, err
	}
	if _, err := spool.Seek(0, io.SeekStart); err != nil {
		return 0, err
	}
	return count, s.write(w, json.NewDecoder(spool))
}

// sheet lays documents out in columns. The first hold the ids and the carriers, and are written only if
// needed. A document's own member of such a name makes that so, lest it be read in their place.
type sheet struct {
	names        []string
	columns      map[string]int
	needsID      bool
	needsCarrier [len(carriers)]bool
	row          []string
}

func (s *sheet) setRow(doc schema.Document) {
	s.row = append(s.row[:0], guardFormula(doc.ID))
	for i := range carriers {
		text := carriers[i].text(doc)
		s.row, s.needsCarrier[i] = append(s.row, guardFormula(text)), s.needsCarrier[i] || text != ""
	}
	if id, _ := keyOf(doc.Source, "id"); string(id) != doc.ID {
		s.needsID = true
	}
	s.addMembers("", doc.Source)
}

func (s *sheet) addMembers(prefix string, object []byte) {
	for member, raw := range schema.Members(object) {
		name, cell := prefix+string(member), string(raw)
		switch raw[0] {
		case '{':
			s.addMembers(name+".", raw)
			continue
		case '"':
			text, _ := schema.Unquote(raw)
			cell = guardFormula(string(text))
		case '[':
			var compact bytes.Buffer
			if json.Compact(&compact, raw) == nil {
				cell = compact.String()
			}
		case 'n':
			cell = ""
		}
		if name == schema.IDField && cell == s.row[0] {
			s.needsID = true
			continue
		}
		s.set(name, cell)
	}
}

// set puts a cell in the first column of its name that this row has not filled.
func (s *sheet) set(name, cell string) {
	for key := name; ; key += "\xff" {
		column, ok := s.columns[key]
		if !ok {
			column, s.columns[key] = len(s.names), len(s.names)
			s.names = append(s.names, guardFormula(name))
			s.needsID = s.needsID || plainName(name) == schema.IDField
			if i := carrierNamed(plainName(name)); i >= 0 {
				s.needsCarrier[i] = true
			}
		}
		if s.row = padRow(s.row, column+1); s.row[column] == "" {
			s.row[column] = cell
			return
		}
	}
}

func padRow(row []string, width int) []string {
	return append(row, make([]string, max(width-len(row), 0))...)
}

func (s *sheet) write(w io.Writer, rows *json.Decoder) error {
	table := csv.NewWriter(w)
	for row := slices.Clone(s.names); ; {
		if err := table.Write(s.needed(padRow(row, len(s.names)))); err != nil {
			return err
		}
		if err := rows.Decode(&row); errors.Is(err, io.EOF) {
			table.Flush()
			return table.Error()
		} else if err != nil {
			return err
		}
	}
}

// needed takes from a row, which it overwrites, the leading columns that are not written.
func (s *sheet) needed(row []string) []string {
	for i, needed := range slices.Backward(s.needsCarrier[:]) {
		if !needed {
			row = slices.Delete(row, i+1, i+2)
		}
	}
	if !s.needsID {
		row = row[1:]
	}
	return row
}

// isFormula also counts text that is guarded already, so that guarding can be undone exactly.
func isFormula(text string) bool {
	text = strings.TrimLeft(text, "' \n")
	return strings.IndexAny(text[:min(len(text), 3)], "=+-@\t\r＝＋－＠") == 0
}

func guardFormula(text string) string {
	if isFormula(text) {
		return "'" + text
	}
	return text
}

func unguardFormula(text string) string {
	if strings.HasPrefix(text, "'") && isFormula(text) {
		return text[1:]
	}
	return text
}
