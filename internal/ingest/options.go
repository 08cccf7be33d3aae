package ingest

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/lucandra/lucandra/schema"
)

// Options say how to read files. The zero value works out all that a file makes plain. Errors name
// each option as the flag given here.
type Options struct {
	// Format (--format) is one of Formats. Empty tells it from the content and the file's name.
	Format string
	// ID (--id) is the field that holds the id, or several fields separated by commas. Empty means
	// _id, else id, else a bookmark's URL, a Message-ID or a file's path.
	ID string
	// Encoding (--encoding) names the character set, such as windows-1252. Empty means UTF-8. A
	// byte-order mark overrides it.
	Encoding string

	// Columns (--columns) names the columns of a table that has no header. With HeaderLine it replaces
	// the header's names.
	Columns []string
	// HeaderLine (--header-line) is the line of a table's header, from 1. Zero finds it.
	HeaderLine int
	// Delimiter (--delimiter) is the character between a table's cells, or "tab". Empty finds it.
	Delimiter string
	// Decimal (--decimal) is a table's decimal mark: "point" or "comma". Empty finds it.
	Decimal string
	// DateOrder (--date-order) says how a table's 01/02/03 is meant: "dmy", "mdy" or "ymd". Empty finds it.
	DateOrder string
	// ShortRows (--short-rows) accepts rows with fewer cells than the table has columns.
	ShortRows bool
	// Fields (--field) holds declared types. A column is read as its type, and takes the field's
	// spelling of its name.
	Fields map[string]schema.Type

	// Progress, if set, is told how many bytes of all its inputs the Reader has read, before
	// decompression. It is called by the goroutine that ranges over the documents.
	Progress func(bytesRead int64)
}

const (
	formatJSONL     = "jsonl"
	formatJSON      = "json"
	formatCSV       = "csv"
	formatTSV       = "tsv"
	formatAvro      = "avro"
	formatBookmarks = "bookmarks"
	formatMbox      = "mbox"
	formatText      = "text"
	formatMarkdown  = "markdown"
	formatHTML      = "html"
)

// Formats lists the values of Options.Format.
func Formats() []string {
	return []string{formatJSONL, formatJSON, formatCSV, formatTSV, formatAvro, formatBookmarks, formatMbox,
		formatText, formatMarkdown, formatHTML}
}

// Check reports an option that has no meaning. Reading with such options fails with the same error.
func (o Options) Check() error {
	switch {
	case o.Format != "" && !slices.Contains(Formats(), o.Format):
		return fmt.Errorf("unknown --format %q; the formats are %s", o.Format, strings.Join(Formats(), ", "))
	case o.ID != "" && slices.Contains(o.idFields(), ""):
		return fmt.Errorf("--id %q has an empty field name", o.ID)
	case o.Encoding != "" && lookUpEncoding(o.Encoding) == nil:
		return fmt.Errorf("unknown --encoding %q; examples are utf-8, utf-16le, windows-1252 and shift_jis", o.Encoding)
	case o.HeaderLine < 0:
		return errors.New("--header-line counts lines from 1")
	case o.Delimiter != "" && o.delimiter() == 0:
		return fmt.Errorf(`--delimiter is one character other than a quote or a line break, or "tab", not %q`, o.Delimiter)
	case o.Decimal != "" && decimalNames[o.Decimal] == 0:
		return fmt.Errorf("--decimal is point or comma, not %q", o.Decimal)
	case o.DateOrder != "" && orderNames[o.DateOrder] == 0:
		return fmt.Errorf("--date-order is dmy, mdy or ymd, not %q", o.DateOrder)
	}
	for i, name := range o.Columns {
		if name != "" && slices.Contains(o.Columns[:i], name) {
			return fmt.Errorf("--columns names %q twice", name)
		}
	}
	return nil
}

func (o Options) idFields() []string {
	if o.ID == "" {
		return nil
	}
	fields := strings.Split(o.ID, ",")
	for i := range fields {
		fields[i] = strings.TrimSpace(fields[i])
	}
	return fields
}

// delimiter returns 0 if the option is unset or unusable.
func (o Options) delimiter() rune {
	if o.Delimiter == "tab" || o.Delimiter == `\t` {
		return '\t'
	}
	r, size := utf8.DecodeRuneInString(o.Delimiter)
	if size != len(o.Delimiter) || strings.ContainsRune("\"\r\n\uFFFD", r) {
		return 0
	}
	return r
}

func (o Options) describesTable() bool {
	return len(o.Columns) > 0 || o.HeaderLine > 0 || o.Delimiter != ""
}
