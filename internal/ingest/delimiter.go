package ingest

import (
	"bytes"
	"io"
	"regexp"
	"slices"
	"strings"
)

// separatorLine is how a file tells Excel its delimiter.
var separatorLine = regexp.MustCompile(`^"?sep=([^\w"\r\n[:^ascii:]])"?\r?\n`)

// layout is what the start of a file looks like when it is split at one delimiter.
type layout struct {
	delimiter rune
	rows      []row
	width     int // the commonest number of cells
	regular   int // rows of that width
}

func trySplitting(head []byte, delimiter rune) layout {
	if end := bytes.LastIndexByte(head, '\n'); len(head) == headSize && end > 0 {
		head = head[:end]
	}
	w := &window{buffer: bytes.ToValidUTF8(head, []byte("?")), err: io.EOF}
	l := layout{delimiter: delimiter}
	l.rows, _ = newRowReader(w, charset{}, delimiter).sample(200, headSize)
	l.width, l.regular = commonest(l.rows, func(r row) int { return len(r.cells) })
	return l
}

// commonest returns the measure that most rows have, the larger on a tie, and how many have it.
func commonest(rows []row, measure func(row) int) (value, count int) {
	counts := map[int]int{}
	for _, r := range rows {
		if m := measure(r); r.err == nil {
			if counts[m]++; counts[m] > count || counts[m] == count && m > value {
				value, count = m, counts[m]
			}
		}
	}
	return value, count
}

// findLayout picks the delimiter that splits the most rows alike. Commas are the likeliest to be part
// of the cells, so among equals they must also give the most columns.
func findLayout(head []byte, fallback rune) layout {
	best := layout{delimiter: fallback}
	for _, delimiter := range "\t;,|" {
		l := trySplitting(head, delimiter)
		better := l.regular > best.regular || l.regular == best.regular && l.width > best.width && best.delimiter != '\t'
		if l.width > 1 && better {
			best = l
		}
	}
	return best
}

// looksLikeTable tells a table from prose, for a file whose name does not say.
func looksLikeTable(head []byte) bool {
	if separatorLine.Match(head) {
		return true
	}
	l := findLayout(head, 0)
	top := slices.IndexFunc(l.rows, func(r row) bool { return len(r.cells) == l.width })
	switch {
	case top < 0 || top > maxTitleRows:
		return false
	case l.delimiter == '\t' && isLink(l.rows[0].cells):
		return true
	case l.regular < 2 || l.regular <= top/2 || 5*l.regular < 4*(len(l.rows)-top):
		return false
	case l.delimiter == '\t':
		return l.rows[top].filled() > 1 || l.rows[len(l.rows)-1].filled() > 1
	}
	return !slices.ContainsFunc(l.rows[top].cells, func(name string) bool {
		return strings.Count(name, " ") > 4 || strings.HasSuffix(name, ".") && strings.Count(name, " ") > 1
	}) && (l.width > 2 || l.regular > 2 || l.rows[top].filled() == 2 && !bytes.Contains(head, []byte(string(l.delimiter)+" ")))
}

// chooseDelimiter also consumes a line that names the delimiter.
func (in *input) chooseDelimiter(head []byte, format string) rune {
	delimiter := in.options.delimiter()
	if named := separatorLine.FindSubmatch(head); named != nil {
		if in.window.skip(len(named[0])); delimiter == 0 {
			delimiter = rune(named[1][0])
		}
	}
	switch {
	case delimiter != 0:
		return delimiter
	case in.options.Format == formatTSV, format == formatTSV && bytes.IndexByte(head, '\t') >= 0:
		return '\t'
	case format == formatTSV:
		return findLayout(head, '\t').delimiter
	}
	return findLayout(head, ',').delimiter
}
