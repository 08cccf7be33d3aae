package ingest

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"

	"github.com/lucandra/lucandra/schema"
)

// transcript has a line for each step: "ID SOURCE" (with * for a generated id), "bad: ERROR" or
// "fatal: ERROR". Documents go through a Mapper, as they do when they are indexed.
func transcript(documents iter.Seq2[schema.Document, error]) (lines []string) {
	mapper := schema.NewMapper(nil)
	for doc, err := range documents {
		if err == nil {
			_, err = mapper.Map(&doc)
		}
		if decoded, _ := idAlphabet.DecodeString(doc.ID); len(decoded) == hashedIDSize {
			doc.ID = "*"
		}
		switch {
		case errors.As(err, new(*schema.DocumentError)):
			lines = append(lines, "bad: "+err.Error())
		case err != nil:
			lines = append(lines, "fatal: "+err.Error())
		default:
			lines = append(lines, doc.ID+" "+string(doc.Source))
		}
	}
	return lines
}

// expect compares a transcript with want, in whose lines … stands for any text.
func expect(t *testing.T, got []string, want ...string) {
	t.Helper()
	if !slices.EqualFunc(got, want, matches) {
		t.Errorf("got\n\t%.2000s\nwant\n\t%s", strings.Join(got, "\n\t"), strings.Join(want, "\n\t"))
	}
}

func matches(line, pattern string) bool {
	parts := strings.Split(pattern, "…")
	line, ok := strings.CutPrefix(line, parts[0])
	for _, part := range parts[1:] {
		if !ok || part == "" {
			return ok
		}
		_, line, ok = strings.Cut(line, part)
	}
	return ok && line == ""
}

type example struct {
	about   string
	options Options
	content string
	want    []string
}

// check reads each example whole and a byte at a time.
func check(t *testing.T, name string, examples []example) {
	for _, e := range examples {
		t.Run(e.about, func(t *testing.T) {
			for _, source := range []io.Reader{strings.NewReader(e.content), iotest.OneByteReader(strings.NewReader(e.content))} {
				expect(t, transcript(NewReader(e.options).Stream(t.Context(), name, source)), e.want...)
			}
		})
	}
}

func read(t *testing.T, name, content string, options Options) []string {
	return transcript(NewReader(options).Stream(t.Context(), name, strings.NewReader(content)))
}

func writeFile(t *testing.T, path, content string) string {
	t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(content), 0o644)); err != nil {
		t.Fatal(err)
	}
	return path
}

func gzipped(content string) string {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, _ = io.WriteString(w, content)
	_ = w.Close()
	return packed.String()
}

func encoded(e encoding.Encoding, text string) string {
	text, _ = e.NewEncoder().String(text)
	return text
}

func TestEveryFormatThroughEveryLayer(t *testing.T) {
	packer, _ := zstd.NewWriter(nil)
	layers := map[string]func(string) string{
		"plain":  func(s string) string { return s },
		"gzip":   func(s string) string { return gzipped(s[:5]) + gzipped(s[5:]) },
		"zstd":   func(s string) string { return string(packer.EncodeAll([]byte(s), nil)) },
		"BOM":    func(s string) string { return "\uFEFF" + s },
		"CRLF":   func(s string) string { return strings.ReplaceAll(s, "\n", "\r\n") },
		"CR":     func(s string) string { return strings.ReplaceAll(s, "\n", "\r") },
		"UTF-16": func(s string) string { return encoded(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), s) },
		"UTF-32": func(s string) string { return gzipped(encoded(utf32.UTF32(utf32.BigEndian, utf32.UseBOM), s)) },
		"1252":   func(s string) string { return encoded(charmap.Windows1252, s) },
	}
	for content, want := range map[string]string{
		`{"id":1,"t":"café"}` + "\n":                                  `1 {"id":1,"t":"café"}`,
		"[\n" + `{"id":1,"t":"café"}]`:                                `1 {"id":1,"t":"café"}`,
		"id;t\n1;café\n":                                              `1 {"id":1,"t":"café"}`,
		"http://a.org\tcafé\tx y\n":                                   `http://a.org {"url":"http://a.org","title":"café","tags":["x","y"]}`,
		"<html><title>café</title>a\nb":                               `* {"title":"café","body":"a b"}`,
		"From a@b\nSubject: café\n\nx\n":                              `* {"subject":"café","body":"x"}`,
		"<!DOCTYPE NETSCAPE-Bookmark-file-1>\n<DT><A HREF=u>café</A>": `u {"url":"u","title":"café"}`,
	} {
		for name, layer := range layers {
			t.Run(name, func(t *testing.T) {
				var options Options
				if name == "1252" {
					expect(t, read(t, "f", layer(content), options), "…: f:…not valid UTF-8…--encoding…")
					options.Encoding = "windows-1252"
				}
				expect(t, read(t, "f", layer(content), options), want)
			})
		}
	}
}

func TestLateAccent(t *testing.T) {
	const rows = 60_000
	for name, format := range map[string]string{"a.csv": "%d,%s\n", "a.jsonl": `{"id":%d,"t":"%s"}` + "\n"} {
		var content strings.Builder
		content.WriteString(map[string]string{"a.csv": "id,t"}[name] + "\n")
		for i := range rows {
			fmt.Fprintf(&content, format, i, "plain ascii words")
		}
		fmt.Fprintf(&content, format, rows, "café")
		expect(t, read(t, name, gzipped(content.String()), Options{})[rows:], `60000 {"id":60000,"t":"café"}`)
		expect(t, read(t, name, encoded(charmap.Windows1252, content.String()), Options{})[rows:], "bad: "+name+":60002: …--encoding…")
	}
}

func TestRefusedInputs(t *testing.T) {
	packed := gzipped(strings.Repeat("x", 100))
	check(t, "f", []example{
		{"empty", Options{}, " \n", nil},
		{"cut-off gzip", Options{}, packed[:len(packed)-6], []string{"fatal: f: the compressed data is cut off…"}},
		{"workbook", Options{}, "PK\x03\x04", []string{"fatal: f: …save the sheet as CSV"}},
		{"binary", Options{}, "\x89PNG\r\n\x1a\n\x00\x00", []string{"fatal: f: this is not a text file"}},
		{"UTF-16 with no mark", Options{}, "a\x00,\x00b\x00", []string{"fatal: …--encoding utf-16le"}},
		{"prose", Options{}, "Well, then.\nHere we are, at last.\n", []string{"fatal: f: cannot tell the format…"}},
		{"code fence", Options{}, "```json\n{}\n```", []string{"fatal: f:1: …code fence…"}},
		{"wrong encoding", Options{Encoding: "shift_jis"}, "a,b\n1,\xff\n", []string{"bad: f:2: …not valid shift_jis…"}},
		{"unknown encoding", Options{Encoding: "x"}, "{}", []string{`fatal: unknown --encoding "x"…`}},
		{"unknown format", Options{Format: "x"}, "{}", []string{`fatal: unknown --format "x"…`}},
	})
}

// endless counts what is read from it.
type endless struct{ read int }

func (e *endless) Read(p []byte) (int, error) {
	e.read += copy(p, bytes.Repeat([]byte("x"), len(p)))
	return len(p), nil
}

func TestOversizedRecordIsRefusedWithoutReadingItAll(t *testing.T) {
	for name, start := range map[string]string{"a.jsonl": `{"a":"`, "a.json": `[{"a":"`, "a.csv": "a,b\n1,\"", "a.txt": "a", "a.eml": "To: a\n\n"} {
		rest := &endless{}
		for _, err := range NewReader(Options{}).Stream(t.Context(), name, io.MultiReader(strings.NewReader(start), rest)) {
			if !errors.Is(err, schema.ErrTooLarge) || rest.read > 2*schema.MaxDocumentSize {
				t.Errorf("%s: %v after %d bytes", name, err, rest.read)
			}
			break
		}
	}
	long := strings.Repeat("x", 2*schema.MaxDocumentSize)
	expect(t, read(t, "a", "{\"id\":1}\n"+long+"\n{\"id\":3}", Options{}), `1 {"id":1}`, "bad: a:2: …32 MiB", `3 {"id":3}`)
}

func TestCancellingEndsAStalledPipe(t *testing.T) {
	r, w, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer r.Close()
	defer w.Close()
	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		_, _ = w.WriteString(strings.Repeat(`{"id":1}`+"\n", 20_000))
		cancel()
	}()
	lines := transcript(NewReader(Options{}).Stream(ctx, "pipe", r))
	expect(t, lines[len(lines)-1:], "fatal: context canceled")
}

func TestProgressCountsBytesAsStored(t *testing.T) {
	content, reported := gzipped(strings.Repeat(`{"id":1}`+"\n", 50_000)), int64(0)
	r := NewReader(Options{Progress: func(n int64) { reported = n }})
	for range 2 {
		transcript(r.Stream(t.Context(), "a", strings.NewReader(content)))
	}
	if reported != 2*int64(len(content)) {
		t.Errorf("reported %d of twice %d bytes", reported, len(content))
	}
}

func FuzzStream(f *testing.F) {
	for _, seed := range []string{`{"_id":"a", "b":1}`, `[{"id":1},{}]`, "a;b\n\"x\r\n\";1,5\n2;1/2/24", "http://a\t\"b\tc\n", mailbox, chrome, netscapeFile} {
		f.Add(seed, uint8(0))
	}
	f.Fuzz(func(t *testing.T, content string, choice uint8) {
		formats := append([]string{""}, Formats()...)
		lines := read(t, "f", content, Options{Format: formats[int(choice)%len(formats)]})
		if i := slices.IndexFunc(lines, func(l string) bool { return strings.HasPrefix(l, "fatal: f") }); i >= 0 && i < len(lines)-1 {
			t.Errorf("reading went on after %s", lines[i])
		}
	})
}
