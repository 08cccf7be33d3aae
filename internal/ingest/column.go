package ingest

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/lucandra/lucandra/schema"
)

// column turns a table's cells into JSON values.
type column struct {
	name     string
	key      []byte // the name as JSON, with its colon
	declared schema.Type
	kind     cellKind
	unit     string  // the first that a declared number had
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

// study decides the column's kind from a sample of its cells.
func (c *column) study(cells []string, table *conventions) {
	var votes [cellKinds]int
	groups, doubts := 0, 0
	for _, cell := range cells {
		kind := classify(cell)
		_, plain := plainNumber(cell)
		switch {
		case plain || len(cell) > longestValue:
		case kind == numberCell && doubtful.MatchString(cell):
			kind, doubts = blankCell, doubts+1
		case kind == textCell && table.givenOrder != 0 && readDate(cell, true).allows() != 0:
			kind = dateCell
		case kind == textCell && countDigits(cell) > 0 && digitGroups.MatchString(cell):
			groups++
		}
		votes[kind]++
	}
	if c.kind, c.orders = c.decide(votes), anyOrder; c.kind == blankCell && doubts > 0 {
		c.kind = textCell
	}
	for _, cell := range cells {
		c.learn(strings.TrimSpace(cell), table)
	}
	if groups > 0 && c.declared == schema.Inferred && c.kind == numberCell && (c.marks&comma != 0 || 10*groups > len(cells)) {
		c.kind, c.marks = textCell, 0
	}
}

// advise says how to read a column whose cells, as they stand, are probably not what they stand for.
func (c *column) advise(cells []string) string {
	all := func(pattern *regexp.Regexp) bool {
		return !slices.ContainsFunc(cells, func(cell string) bool { return !pattern.MatchString(cell) && classify(cell) != blankCell })
	}
	switch {
	case c.declared != schema.Inferred || len(cells) < 2:
	case c.kind == textCell && all(withUnit):
		return fmt.Sprintf("column %q is text, as it has units, such as %q; --field %q reads it as numbers", c.name, cells[0], c.name+"=number")
	case c.kind == numberCell && all(serialDay):
		return fmt.Sprintf("column %q is numbers; if %s is a spreadsheet's date, use --field %q", c.name, cells[0], c.name+"=date")
	}
	return ""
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
			c.marks |= table.readNumber(c.withoutUnit(cell)).shows()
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

// withoutUnit takes the unit off a declared number, if it is the unit that the column began with.
func (c *column) withoutUnit(cell string) string {
	if c.declared != schema.Number {
		return cell
	}
	amount, unit := cutUnit(cell)
	if c.unit = cmp.Or(c.unit, unit); unit != c.unit {
		return cell
	}
	return amount
}

func (c *column) readDate(cell string, table *conventions) date {
	if _, plain := plainNumber(cell); plain && c.declared == schema.Date {
		return everyOrder(serialDate(cell))
	}
	return readDate(cell, table.givenOrder != 0 || c.declared == schema.Date)
}
