package ingest

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// maxTitleRows is how many rows above the header are looked past.
const maxTitleRows = 20

// findHeader returns the names of a table's columns, the header row if there is one, and the rest of
// the sampled rows.
func (in *input) findHeader(rows []row) (names []string, header row, data []row, err error) {
	columns, top := in.options.Columns, 0
	switch line := in.options.HeaderLine; {
	case line > 0:
		if top = slices.IndexFunc(rows, func(r row) bool { return r.line == line }); top < 0 {
			return nil, header, nil, in.fail(0, "--header-line %d is not the start of a row with values", line)
		}
	case len(columns) > 0:
		if !slices.EqualFunc(columns, rows[0].cells, func(a, b string) bool { return plainName(a) == plainName(b) }) {
			return columns, header, rows, nil
		}
	case isLink(rows[0].cells) && mostlyLinks(rows):
		return bookmarkColumns[:3], header, rows, nil
	default:
		if top = countTitleRows(rows); top > 0 && isLink(rows[top].cells) && mostlyLinks(rows[top:]) {
			in.note(in.place(rows[top].line), "left out the rows above this first bookmark")
			return bookmarkColumns[:3], header, rows[top:], nil
		}
		if cell, isData := dataIn(rows[top].cells); isData {
			return nil, header, nil, in.fail(rows[top].line, "this row does not look like a header, as it holds %.60q; "+
				"name the columns with --columns a,b,c, or say which line is the header with --header-line %d", cell, rows[top].line)
		}
		if top > 0 {
			in.note(in.place(rows[top].line), "took this line as the header and left out the rows above it; --header-line chooses another")
		}
	}
	if header = rows[top]; header.err != nil {
		return nil, header, nil, in.fail(header.line, "%w", header.err)
	}
	if len(columns) == 0 {
		columns = in.nameColumns(header)
	}
	return columns, header, rows[top+1:], nil
}

var linkPattern = regexp.MustCompile(`^([a-zA-Z][\w+.-]*://|www\.)\S+$`)

// isLink reports whether a row can be a bookmark: a URL, and then a title and tags.
func isLink(cells []string) bool {
	width := row{cells: cells}.width()
	return width > 0 && width <= 3 && linkPattern.MatchString(cells[0])
}

func mostlyLinks(rows []row) bool {
	links := 0
	for _, r := range rows {
		if r.err != nil || isLink(r.cells) {
			links++
		}
	}
	return 2*links >= len(rows)
}

// countTitleRows counts the rows at the top that name too few of the columns in use to be their header.
func countTitleRows(rows []row) int {
	// The lower rows decide, as a short table can have more title rows than data.
	cells, _ := commonest(rows[min(len(rows)/2, maxTitleRows):], func(r row) int { return len(r.cells) })
	inUse := row{cells: make([]string, cells)}
	for _, r := range rows {
		for i, cell := range r.cells {
			if len(r.cells) == cells && cell != "" {
				inUse.cells[i] = cell
			}
		}
	}
	used := inUse.filled()
	for i, r := range rows[:min(len(rows)-1, maxTitleRows+1)] {
		filled := r.filled()
		unnamedIndex := r.err == nil && filled == used-1 && len(r.cells) == cells && r.cells[0] == "" // as pandas and R write it
		if r.err != nil || unnamedIndex || filled >= used {
			return i
		}
		namesGroups := 2*filled <= used && rows[i+1].filled() > filled && hasHeaderBelow(rows[i+1:], filled)
		if !isTitle(r) && !namesGroups {
			return i
		}
	}
	return min(len(rows)-1, maxTitleRows)
}

// isTitle reports whether a row is a title, or a label and a value such as "Exported:,2024-03-01".
func isTitle(r row) bool {
	if r.filled() != 2 {
		return r.filled() == 1
	}
	label := r.cells[0]
	_, hasValue := dataIn(r.cells)
	return strings.HasSuffix(label, ":") || strings.HasPrefix(label, "# ") || hasValue && classify(label) == textCell
}

// hasHeaderBelow reports whether the next row that is fuller than a title could be a header.
func hasHeaderBelow(rows []row, filled int) bool {
	for _, r := range rows[:min(len(rows), maxTitleRows)] {
		if r.filled() > max(filled, 2) || r.filled() > filled && r.filled() == len(r.cells) {
			_, isData := dataIn(r.cells)
			return !isData
		}
	}
	return false
}

var (
	addressPattern = regexp.MustCompile(`^[^@\s]+@[\w-]+\.[\w.-]+$`)
	yearPattern    = regexp.MustCompile(`^(19|20)\d\d$`)
)

// dataIn returns a cell that is a value rather than a name. A run of years names columns.
func dataIn(cells []string) (cell string, ok bool) {
	for i, cell := range cells {
		if yearPattern.MatchString(cell) && (i > 0 && follows(cells[i-1], cell) || i+1 < len(cells) && follows(cell, cells[i+1])) {
			continue
		}
		if kind := classify(cell); kind != textCell && kind != blankCell || linkPattern.MatchString(cell) || addressPattern.MatchString(cell) {
			return cell, true
		}
	}
	return "", false
}

func follows(year, next string) bool {
	a, _ := strconv.Atoi(year)
	b, _ := strconv.Atoi(next)
	return a-b == 1 || b-a == 1
}

// plainName spells a header so that a query can name it without escapes: "Order Date" is order_date.
func plainName(header string) string {
	return strings.Join(strings.Fields(strings.ToLower(norm.NFC.String(unguardFormula(header)))), "_")
}

// nameColumns returns distinct names, spelled as the options spell them where they name a column.
func (in *input) nameColumns(header row) []string {
	spellings := map[string]string{}
	for _, name := range slices.Concat(in.ids.fields, slices.Sorted(maps.Keys(in.options.Fields))) {
		spellings[plainName(name)] = name
	}
	for i, field := range in.ids.fields {
		in.ids.fields[i] = spellings[plainName(field)]
	}
	names := make([]string, len(header.cells))
	taken, respelled := map[string]bool{}, ""
	for i, cell := range header.cells {
		name := plainName(cell)
		if spelled, ok := spellings[name]; ok {
			name = spelled
		} else if name == "" {
			name = fmt.Sprint("column_", i+1)
		}
		names[i] = name
		for n := 2; taken[names[i]]; n++ {
			names[i] = fmt.Sprint(name, "_", n)
		}
		if taken[names[i]] = true; respelled == "" && cell != "" && names[i] != strings.TrimSpace(cell) {
			respelled = fmt.Sprintf("column %.60q is the field %.60q", cell, names[i])
		}
	}
	if respelled != "" {
		in.note(in.place(header.line), "field names are distinct, in lower case and without spaces: %s", respelled)
	}
	return names
}
