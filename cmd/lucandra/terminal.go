package main

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
	"text/tabwriter"
	"unicode"
	"unicode/utf8"

	"github.com/dustin/go-humanize"
	"golang.org/x/term"
)

func isTerminal(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

func isFile(stream any) bool {
	file, ok := stream.(*os.File)
	if !ok {
		return false
	}
	info, err := file.Stat()
	return err == nil && info.Mode().IsRegular()
}

// isRich reports whether a stream can show colour and redraw a line.
func isRich(stream io.Writer) bool { return isTerminal(stream) && os.Getenv("TERM") != "dumb" }

// steersTerminal reports whether a character can move the cursor, start an escape sequence or
// reorder the text around it.
func steersTerminal(r rune) bool {
	return unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) || r == '\u2028' || r == '\u2029'
}

// harmless makes text safe to print within one line: breaks and tabs become spaces, and other
// controls and invalid bytes become U+FFFD.
func harmless(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case !steersTerminal(r):
			return r
		case unicode.IsSpace(r):
			return ' '
		}
		return utf8.RuneError
	}, text)
}

// dataOutput is standard output for JSON and CSV. Pipes and files get the bytes as they are. A
// terminal gets controls as \u escapes, which mean the same inside a JSON string.
func (a *app) dataOutput() *bufio.Writer {
	const size = 64 << 10
	if isTerminal(a.stdout) {
		return bufio.NewWriterSize(&escapingWriter{to: a.stdout}, size)
	}
	return bufio.NewWriterSize(a.stdout, size)
}

type escapingWriter struct {
	to io.Writer
	// partial is the start of a character that the last write cut.
	partial []byte
}

func (w *escapingWriter) Write(data []byte) (int, error) {
	rest := append(w.partial, data...)
	var out []byte
	for utf8.FullRune(rest) {
		r, size := utf8.DecodeRune(rest)
		rest = rest[size:]
		switch {
		case r == '\r':
		case r != '\n' && r != '\t' && steersTerminal(r):
			out = fmt.Appendf(out, `\u%04x`, r)
		default:
			out = utf8.AppendRune(out, r)
		}
	}
	w.partial = rest
	_, err := w.to.Write(out)
	return len(data), err
}

// style is a pair of escape sequences around a piece of text. The zero style adds nothing.
type style struct{ on, off string }

func (s style) apply(text string) string { return s.on + text + s.off }

type palette struct{ title, mark, faint, link style }

func (a *app) palette() palette {
	if !isRich(a.stdout) || os.Getenv("NO_COLOR") != "" {
		return palette{mark: style{"[", "]"}}
	}
	return palette{
		title: style{"\x1b[1m", "\x1b[22m"},
		mark:  style{"\x1b[4;33m", "\x1b[24;39m"},
		faint: style{"\x1b[2m", "\x1b[22m"},
		link:  style{"\x1b[36m", "\x1b[39m"},
	}
}

// quantity spells out a count, as in "1 index" or "1,200 indexes".
func quantity(n int, singular, plural string) string {
	if n == 1 {
		return "1 " + singular
	}
	return humanize.Comma(int64(n)) + " " + plural
}

func documents(n int) string { return quantity(n, "document", "documents") }

// confirm asks before an action such as "delete 3 documents", and returns an error unless the user
// agrees.
func (a *app) confirm(ctx context.Context, action string) error {
	if !isTerminal(a.stdin) {
		return usagef("this would %s, and there is no terminal to ask on; add --yes to go ahead", action)
	}
	fmt.Fprintf(a.stderr, "Really %s? [y/N] ", harmless(action))
	answers := make(chan string, 1)
	go func() {
		line, _ := bufio.NewReader(a.stdin).ReadString('\n') // the end of input is a no
		answers <- strings.ToLower(strings.TrimSpace(line))
	}()
	select {
	case <-ctx.Done():
		fmt.Fprintln(a.stderr)
		return ctx.Err()
	case answer := <-answers:
		if answer == "y" || answer == "yes" {
			return nil
		}
	}
	return fmt.Errorf("did not %s", action)
}

func quotedList(names []string) string {
	quoted := make([]string, len(names))
	for i, name := range names {
		quoted[i] = strconv.Quote(name)
	}
	return strings.Join(quoted, ", ")
}

// printTable aligns rows of users' text on standard output.
func (a *app) printTable(rows [][]string) error {
	table := tabwriter.NewWriter(a.stdout, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		for i := range row {
			row[i] = harmless(row[i])
		}
		fmt.Fprintln(table, strings.Join(row, "\t"))
	}
	return table.Flush()
}
