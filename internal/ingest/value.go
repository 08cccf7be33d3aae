package ingest

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/lucandra/lucandra/schema"
)

// ambiguity is an error that an option settles for the whole table, so skipping the row would not do.
type ambiguity struct{ error }

// appendValue appends a cell as JSON. One that does not fit the column's kind stays text.
func (c *column) appendValue(dst []byte, cell string, table *conventions) ([]byte, error) {
	kind := c.kind
	if kind == blankCell && !doubtful.MatchString(cell) {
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
	n := table.readNumber(c.withoutUnit(cell))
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
