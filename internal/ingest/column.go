package ingest

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/lucandra/lucandra/schema"
)

// column turns a table's cells into JSON values.
type column struct {
	name     string
	key      []byte // the name as JSON, with its colon
	declared schema.Type
	kind     cellKind
	sum      float64 // of its numbers, to recognise a row of totals

	// What the column's own cells have shown, and what had to be taken from elsewhere.
	marks        marks
	assumedMark  marks
	orders       orders
	assumedOrder orders
}

// conventions are what the options or the table as a whole say about numbers and dates.
type conventions struct {
	delimiter  rune
	givenMark  marks
	givenOrder orders
	marks      marks
	orders     orders
}

// ambiguity is an error that an option settles for the whole table, so skipping the row would not do.
type ambiguity struct{ error }

// study decides the column's kind from a sample of its cells. It returns one that is a number with a
// unit if most are.
func (c *column) study(cells []string, table *conventions) (unit string) {
	var votes [cellKinds]int
	groups, units := 0, 0
	for _, cell := range cells {
		kind := classify(cell)
		_, plain := plainNumber(cell)
		switch {
		case plain || len(cell) > longestValue:
		case kind == numberCell && spacedDigits.MatchString(cell):
			kind = blankCell
		case kind == textCell && table.givenOrder != 0 && readDate(cell, true).allows() != 0:
			kind = dateCell
		case kind == textCell && digitGroups.MatchString(cell):
			groups++
		case kind == textCell && withUnit.MatchString(cell):
			unit, units = cell, units+1
		}
		votes[kind]++
	}
	c.kind, c.orders = c.decide(votes), anyOrder
	if c.kind == blankCell && len(cells) > 0 && spacedDigits.MatchString(cells[0]) {
		c.kind = textCell
	}
	for _, cell := range cells {
		c.learn(strings.TrimSpace(cell), table)
	}
	if groups > 0 && c.declared == schema.Inferred && c.kind == numberCell && (c.marks&comma != 0 || 10*groups > len(cells)) {
		c.kind, c.marks = textCell, 0
	}
	if c.declared != schema.Inferred || 2*units <= len(cells) {
		return ""
	}
	return unit
}

func (c *column) decide(votes [cellKinds]int) cellKind {
	switch c.declared {
	case schema.Inferred:
	case schema.Number:
		return numberCell
	case schema.Date:
		return dateCell
	case schema.Bool:
		return boolCell
	default:
		return textCell
	}
	if votes[codeCell] > 0 {
		return textCell
	}
	best := blankCell
	for kind := textCell; kind < cellKinds; kind++ {
		if votes[kind] > 0 && (best == blankCell || votes[kind] >= votes[best]) {
			best = kind
		}
	}
	return best
}

// learn notes the decimal mark or date order that a sampled cell shows.
func (c *column) learn(cell string, table *conventions) {
	if len(cell) > longestValue {
		return
	}
	switch c.kind {
	case numberCell:
		if decimals, plain := plainNumber(cell); !plain || decimals == 3 {
			c.marks |= table.readNumber(cell).shows()
		} else if decimals > 0 {
			c.marks |= point
		}
	case dateCell:
		if allowed := c.readDate(cell, table).allows(); allowed != 0 {
			c.orders &= allowed
		}
	}
}

// readNumber drops the reading of 1.234 as a thousand and more, unless there is cause to expect it.
func (t *conventions) readNumber(cell string) number {
	n := readNumber(cell)
	if t.delimiter != ';' && t.givenMark != comma && n.point == "" && !strings.Contains(cell, ",") {
		return number{}
	}
	return n
}

func (c *column) readDate(cell string, table *conventions) date {
	return readDate(cell, table.givenOrder != 0 || c.declared == schema.Date)
}

// appendValue appends a cell as JSON. One that does not fit the column's kind stays text.
func (c *column) appendValue(dst []byte, cell string, table *conventions) ([]byte, error) {
	kind := c.kind
	if kind == blankCell {
		kind = classify(cell)
	}
	if trimmed := strings.TrimSpace(cell); kind != textCell && len(trimmed) <= longestValue {
		switch kind {
		case numberCell:
			if value, err := c.number(trimmed, table); value != "" || err != nil {
				addend, _ := strconv.ParseFloat(value, 64)
				c.sum += addend
				return append(dst, value...), err
			}
		case dateCell:
			if iso, err := c.date(trimmed, table); iso != "" || err != nil {
				return schema.AppendQuoted(dst, []byte(iso)), err
			}
		case boolCell:
			if isBool(trimmed) {
				return strconv.AppendBool(dst, len(trimmed) == len("true")), nil
			}
		}
	}
	return schema.AppendQuoted(dst, []byte(unguardFormula(cell))), nil
}

func (c *column) number(cell string, table *conventions) (string, error) {
	decimals, plain := plainNumber(cell)
	if plain && (decimals == 0 || table.givenMark == point || table.givenMark == 0 && c.marks == point) {
		return cell, nil
	}
	n := table.readNumber(cell)
	shown := n.shows()
	switch {
	case n.point == n.comma:
		return n.point, nil
	case table.givenMark != 0:
		return n.under(table.givenMark), nil
	case shown == comma && table.delimiter == ',' && c.marks&point != 0:
		return "", nil
	case shown == comma && table.delimiter == ',': // it may be a list
	case shown != 0 && c.assumedMark&^shown == 0:
		c.marks |= shown
		return n.under(shown), nil
	case shown != 0: // it contradicts how earlier cells were read
	case c.marks == point || c.marks == comma:
		return n.under(c.marks), nil
	case c.marks == 0 && (table.marks == point || table.marks == comma):
		c.assumedMark = table.marks
		return n.under(table.marks), nil
	case c.marks|table.marks == 0 && table.delimiter != ';' && !strings.Contains(cell, ","):
		c.assumedMark = point
		return n.point, nil
	}
	return "", ambiguity{fmt.Errorf("column %q holds %q, and the table does not show whether its decimal mark is a point or a comma; "+
		"use --decimal point or --decimal comma, or keep the column as text with --field %q", c.name, cell, c.name+"=text")}
}

func (c *column) date(cell string, table *conventions) (string, error) {
	d := c.readDate(cell, table)
	allowed := d.allows()
	if allowed == 0 || allowed == anyOrder && d == everyOrder(d[0]) {
		return d[0], nil
	}
	if table.givenOrder != 0 {
		if iso, _ := d.under(table.givenOrder); iso != "" {
			return iso, nil
		}
		return "", fmt.Errorf("column %q holds %q, which is not a date in the order given by --date-order", c.name, cell)
	}
	cause := errors.New("its cells put day and month in different orders")
	if c.orders &= allowed; c.orders != 0 && (c.assumedOrder == 0 || c.assumedOrder&allowed != 0) {
		if iso, certain := d.under(c.orders); certain {
			return iso, nil
		}
		if iso, certain := d.under(c.orders & table.orders); certain && iso != "" {
			c.assumedOrder = c.orders & table.orders
			return iso, nil
		}
		cause = errors.New("the first rows do not show which part is the day")
	}
	return "", ambiguity{fmt.Errorf("column %q holds %q, and %w; use --date-order dmy, mdy or ymd, "+
		"or keep the column as text with --field %q", c.name, cell, cause, c.name+"=text")}
}
