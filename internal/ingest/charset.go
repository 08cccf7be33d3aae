package ingest

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"regexp"
	"unicode/utf8"

	htmlcharset "golang.org/x/net/html/charset"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/ianaindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
)

// charset is how an input's bytes became text.
type charset struct {
	name string
	// legacy means that U+FFFD can only be the decoder's mark for bytes that it could not read.
	legacy bool
}

func lookUpEncoding(name string) encoding.Encoding {
	if e, err := htmlindex.Get(name); err == nil {
		return e
	}
	e, _ := ianaindex.IANA.Encoding(name)
	return e
}

var byteOrderMarks = []struct {
	mark     string
	encoding encoding.Encoding
}{
	{"\xef\xbb\xbf", unicode.UTF8},
	{"\xff\xfe\x00\x00", utf32.UTF32(utf32.LittleEndian, utf32.IgnoreBOM)},
	{"\x00\x00\xfe\xff", utf32.UTF32(utf32.BigEndian, utf32.IgnoreBOM)},
	{"\xff\xfe", unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)},
	{"\xfe\xff", unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)},
}

var metaCharset = regexp.MustCompile(`(?is)^\s*<.*<meta\s[^>]*charset`)

// decode returns the input as UTF-8. A character set is never guessed: it comes from a byte-order
// mark, the options or an HTML page's own declaration. UTF-8 is passed through, and checked later.
func (in *input) decode(raw *bufio.Reader, head []byte) (io.Reader, error) {
	for _, bom := range byteOrderMarks {
		if bytes.HasPrefix(head, []byte(bom.mark)) {
			_, err := raw.Discard(len(bom.mark))
			return transcode(raw, bom.encoding), err
		}
	}
	name := in.options.Encoding
	if start := head[:min(len(head), 1024)]; name == "" && metaCharset.Match(start) {
		_, name, _ = htmlcharset.DetermineEncoding(start, "")
	}
	// Each part of a mail names its own character set.
	if name == "" || in.options.Format == formatMbox || in.options.Format == "" && isMailbox(head) {
		return raw, refuseBinary(head)
	}
	e := lookUpEncoding(name)
	_, err := e.NewEncoder().String("\uFFFD")
	in.charset = charset{name: name, legacy: err != nil}
	return transcode(raw, e), nil
}

func transcode(r io.Reader, e encoding.Encoding) io.Reader {
	if e == unicode.UTF8 {
		return r
	}
	return e.NewDecoder().Reader(r)
}

// check returns an error if text holds bytes that did not decode, and how many lines precede them.
func (c charset) check(text []byte) (lines int, err error) {
	at := 0
	switch {
	case c.legacy:
		if at = bytes.IndexRune(text, utf8.RuneError); at < 0 {
			return 0, nil
		}
	case utf8.Valid(text):
		return 0, nil
	default:
		for r, size := rune(0), 0; r != utf8.RuneError || size != 1; {
			at += size
			r, size = utf8.DecodeRune(text[at:])
		}
	}
	return countLines(text[:at]), fmt.Errorf("%q is not valid %s; name the file's character set with --encoding, such as --encoding windows-1252",
		text[max(at-12, 0):min(at+8, len(text))], cmp.Or(c.name, "UTF-8"))
}

var errBinary = errors.New("this is not a text file")

var binaryFormats = []struct {
	offset        int
	magic, advice string
}{
	{0, "PK\x03\x04", "it is a zip archive or a workbook; unpack it, or save the sheet as CSV"},
	{0, "\xd0\xcf\x11\xe0", "it is an Office file; save it as CSV or text"},
	{0, "%PDF-", "it is a PDF; extract its text first"},
	{0, "PAR1\x15", "it is Parquet; convert it to JSON Lines, CSV or Avro"},
	{0, "SQLite format 3\x00", "it is an SQLite database; export a table as CSV"},
	{0, "mozLz40\x00", "it is a compressed Firefox backup; use Firefox's Export Bookmarks to HTML"},
	{4, "1AY&SY", "it is compressed with bzip2; pipe it through bzcat"},
	{0, "\xfd7zXZ\x00", "it is compressed with xz; pipe it through xzcat"},
	{257, "ustar\x00", "it is a tar archive; unpack it first"},
	{257, "ustar  \x00", "it is a tar archive; unpack it first"},
}

func refuseBinary(head []byte) error {
	for _, f := range binaryFormats {
		if len(head) > f.offset && bytes.HasPrefix(head[f.offset:], []byte(f.magic)) {
			return fmt.Errorf("%w: %s", errBinary, f.advice)
		}
	}
	var zeros [2]int
	for i, c := range head {
		if c == 0 {
			zeros[i%2]++
		}
	}
	for side, name := range []string{"utf-16be", "utf-16le"} {
		if zeros[side] > len(head)/4 && zeros[1-side] == 0 {
			return fmt.Errorf("%w in UTF-8: it looks like UTF-16 with no byte-order mark; use --encoding %s", errBinary, name)
		}
	}
	if all := zeros[0] + zeros[1]; all > len(head)/2 || all > 0 && !utf8.Valid(head[:max(bytes.LastIndexByte(head, 0), bytes.LastIndexByte(head, '\n'))]) {
		return errBinary
	}
	return nil
}
