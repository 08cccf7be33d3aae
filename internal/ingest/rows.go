package ingest

import (
	"bufio"
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode"

	"github.com/lucandra/lucandra/schema"
)

// row is one record of a table.
type row struct {
	line  int
	cells []string // trimmed unless they were quoted
	// emptyText lists the cells written as "" in a row that leaves others bare. Other empty cells
	// have no value.
	emptyText []int
	size      int
	err       error // why the row is bad
}

func (r row) filled() (n int) {
	for _, cell := range r.cells {
		if cell != "" {
			n++
		}
	}
	return n
}

// width is the number of cells up to the last one with a value.
func (r row) width() int {
	n := len(r.cells)
	for n > 0 && r.cells[n-1] == "" {
		n--
	}
	return n
}

// rowReader reads rows with encoding/csv. The bytes of the record in hand stay in the window, which
// bounds its size and lets a record with stray quotes be read a second way.
type rowReader struct {
	window    *window
	charset   charset
	delimiter rune

	buffered *bufio.Reader
	parser   *csv.Reader
	fed      int   // bytes of the window that the parser has been given
	offset   int64 // the parser's offset at the window's start
	tooLong  bool  // the window starts with a line that has been refused
}

func newRowReader(w *window, c charset, delimiter rune) *rowReader {
	r := &rowReader{window: w, charset: c, delimiter: delimiter}
	r.buffered = bufio.NewReaderSize(r, 16<<10)
	r.restart()
	return r
}

// restart makes the parser go on from the window's start.
func (r *rowReader) restart() {
	r.buffered.Reset(r)
	r.parser, r.fed, r.offset = csv.NewReader(r.buffered), 0, 0
	r.parser.Comma, r.parser.FieldsPerRecord, r.parser.ReuseRecord = r.delimiter, -1, true
	r.parser.TrimLeadingSpace = !unicode.IsSpace(r.delimiter)
}

// Read feeds the parser without consuming the window.
func (r *rowReader) Read(p []byte) (int, error) {
	if r.fed > schema.MaxDocumentSize+r.buffered.Size() {
		return 0, schema.ErrTooLarge
	}
	if r.fed == len(r.window.data()) && !r.window.more() {
		return 0, r.window.err
	}
	n := copy(p, r.window.data()[r.fed:])
	r.fed += n
	return n, nil
}

// next returns the next row that is not empty, or io.EOF. Its slices are valid until the next call.
func (r *rowReader) next() (row, error) {
	for {
		next, err := r.read()
		if err != nil || next.err != nil || next.width() > 0 {
			return next, err
		}
	}
}

func (r *rowReader) read() (row, error) {
	w := r.window
	if r.tooLong {
		w.dropLine()
		r.tooLong = false
	}
	cells, err := r.parser.Read()
	if err != nil && errors.Is(err, csv.ErrBareQuote) { // as in: 5" nails
		r.restart()
		r.parser.LazyQuotes = true
		cells, err = r.parser.Read()
		r.parser.LazyQuotes = false
	}
	if err != nil {
		return r.readFirstLine(err)
	}
	size := int(r.parser.InputOffset() - r.offset)
	raw := bytes.TrimLeft(w.data()[:size], "\r\n")
	w.skip(size - len(raw))
	next := row{line: w.line, cells: cells, size: size}
	spansLines := bytes.IndexByte(raw[:max(len(raw)-1, 0)], '\n') >= 0
	if spansLines && r.delimiter == '\t' && everyLineHas(raw, len(cells)-1) {
		return r.readFirstLine(csv.ErrQuote)
	}
	w.skip(len(raw))
	r.fed, r.offset = r.fed-size, r.offset+int64(size)
	if below, err := r.charset.check(raw); err != nil {
		return row{line: next.line + below, err: err}, nil
	}
	if slices.ContainsFunc(cells, isEmptyOrPadded) {
		r.trim(&next, raw)
	}
	if spansLines {
		restoreReturns(cells, raw)
	}
	return next, nil
}

// everyLineHas reports whether the lines of a record are rows in their own right, which two unrelated
// quotes have joined.
func everyLineHas(raw []byte, tabs int) bool {
	for line := range bytes.Lines(raw) {
		if bytes.Count(line, []byte("\t")) != tabs {
			return false
		}
	}
	return true
}

// readFirstLine gets past a record that the parser could not read. Many programs write TSV with no
// quoting at all, so there the line is split at its tabs.
func (r *rowReader) readFirstLine(cause error) (row, error) {
	if !errors.Is(cause, csv.ErrQuote) && !errors.Is(cause, schema.ErrTooLarge) {
		return row{}, cause
	}
	w := r.window
	defer r.restart()
	w.skip(len(w.data()) - len(bytes.TrimLeft(w.data(), "\r\n")))
	next := row{line: w.line}
	line, err := w.readLine()
	below, undecoded := r.charset.check(line)
	switch {
	case errors.Is(err, schema.ErrTooLarge):
		next.err, r.tooLong = err, true
	case err != nil:
		return row{}, err
	case undecoded != nil:
		next.line, next.err = next.line+below, undecoded
	case r.delimiter == '\t':
		next.cells, next.size = strings.Split(string(line), "\t"), len(line)
		for i, cell := range next.cells {
			next.cells[i] = strings.TrimSpace(cell)
		}
	case errors.Is(cause, schema.ErrTooLarge):
		next.err = fmt.Errorf("a quoted cell does not end, and %w", cause)
	default:
		next.err = errors.New(`a cell opens a quote and does not end with one; write a quote inside a cell as ""`)
	}
	return next, nil
}

func isEmptyOrPadded(cell string) bool { return cell == "" || len(strings.TrimSpace(cell)) < len(cell) }

// trim takes the space from around bare cells, and notes which empty ones were quoted.
func (r *rowReader) trim(next *row, raw []byte) {
	line, _ := r.parser.FieldPos(0)
	bare := false
	for i, cell := range next.cells {
		cellLine, column := r.parser.FieldPos(i)
		for ; line < cellLine; line++ {
			_, raw, _ = bytes.Cut(raw, []byte("\n"))
		}
		if column > len(raw) || raw[column-1] != '"' {
			next.cells[i], bare = strings.TrimSpace(cell), true
		} else if cell == "" {
			next.emptyText = append(next.emptyText, i)
		}
	}
	if !bare {
		next.emptyText = nil
	}
}

// restoreReturns undoes the parser's change of CRLF to LF inside cells.
func restoreReturns(cells []string, raw []byte) {
	if bytes.IndexByte(raw, '\r') < 0 {
		return
	}
	for i, cell := range cells {
		var restored strings.Builder
		for part := range strings.Lines(cell) {
			if text, ends := strings.CutSuffix(part, "\n"); ends {
				var line []byte
				if line, raw, _ = bytes.Cut(raw, []byte("\n")); bytes.HasSuffix(line, []byte("\r")) {
					part = text + "\r\n"
				}
			}
			restored.WriteString(part)
		}
		cells[i] = restored.String()
	}
}

// sample reads up to count rows, and stops after about size bytes. The rows own their slices.
func (r *rowReader) sample(count, size int) (rows []row, err error) {
	for len(rows) < count && size > 0 && !r.tooLong {
		next, err := r.next()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, err
		}
		next.cells = slices.Clone(next.cells)
		rows, size = append(rows, next), size-next.size
	}
	return rows, nil
}
