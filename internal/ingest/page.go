package ingest

import (
	"cmp"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/lucandra/lucandra/schema"
)

// page is the document that a text, Markdown or HTML file gives.
type page struct {
	Title    string `json:"title,omitempty"`
	Body     string `json:"body"`
	Path     string `json:"path,omitempty"`
	Modified string `json:"modified,omitempty"`
}

func (in *input) readPage(format string) error {
	data, err := in.window.peek(schema.MaxDocumentSize + 1)
	if err != nil {
		return err
	}
	if in.inFolder && extension(in.name) == "" && (len(data) == 0 || privateKey.Match(data)) {
		return errBinary // a lock file or a secret, not a page
	}
	if len(data) > schema.MaxDocumentSize {
		return in.bad(0, schema.ErrTooLarge)
	}
	if below, err := in.charset.check(data); err != nil {
		return in.bad(1+below, err)
	}
	p := page{Body: strings.TrimSpace(unixLines(string(data))), Path: in.path}
	switch format {
	case formatHTML:
		p.Title, p.Body = htmlText(p.Body)
	case formatMarkdown:
		p.Title = markdownTitle(p.Body)
	}
	if in.path != "" {
		p.Title = cmp.Or(p.Title, filepath.Base(in.path))
		p.Modified = in.modified.UTC().Format(time.RFC3339)
	}
	source, err := in.marshal(p)
	if err != nil {
		return err
	}
	if in.path == "" {
		return in.record(source, 0)
	}
	return in.keyed(in.path, source, 0)
}

func unixLines(text string) string { return strings.ReplaceAll(text, "\r\n", "\n") }

var (
	privateKey    = regexp.MustCompile(`^\s*-----BEGIN [A-Z ]*PRIVATE KEY`)
	frontMatter   = regexp.MustCompile(`(?s)^---\n(.*?)\n---\n`)
	declaredTitle = regexp.MustCompile(`(?m)^title: *["']?(.*?)["']? *$`)
	heading       = regexp.MustCompile(`(?m)^(?:#{1,6} +(.+?)(?: +#+)? *$|(\S.*)\n===+ *$)`)
)

// markdownTitle returns the title in the front matter, or else the first heading before any code.
func markdownTitle(text string) string {
	text = text[:min(len(text), 8<<10)]
	if front := frontMatter.FindStringSubmatch(text); front != nil {
		if title := declaredTitle.FindStringSubmatch(front[1]); title != nil {
			return title[1]
		}
		text = text[len(front[0]):]
	}
	text, _, _ = strings.Cut(text, "```")
	if parts := heading.FindStringSubmatch(text); parts != nil {
		return strings.ToValidUTF8(parts[1]+parts[2], "")
	}
	return ""
}

// inline elements do not end a word.
var inline = map[atom.Atom]bool{
	atom.A: true, atom.Abbr: true, atom.B: true, atom.Bdi: true, atom.Big: true, atom.Cite: true, atom.Code: true,
	atom.Del: true, atom.Dfn: true, atom.Em: true, atom.Font: true, atom.I: true, atom.Ins: true, atom.Kbd: true,
	atom.Mark: true, atom.Q: true, atom.S: true, atom.Samp: true, atom.Small: true, atom.Span: true, atom.Strong: true,
	atom.Sub: true, atom.Sup: true, atom.Time: true, atom.Tt: true, atom.U: true, atom.Var: true, atom.Wbr: true,
}

// htmlText returns a page's title and the text that a reader sees, with a line for each block.
func htmlText(source string) (title, text string) {
	var lines []string
	var line strings.Builder
	var opened atom.Atom
	for tokens := html.NewTokenizer(strings.NewReader(source)); ; {
		kind := tokens.Next()
		if kind == html.TextToken {
			switch opened {
			case atom.Title:
				title = cmp.Or(title, squeeze(string(tokens.Text())))
			case atom.Script, atom.Style, atom.Noscript, atom.Iframe, atom.Noframes:
			default:
				line.Write(tokens.Text())
			}
			continue
		}
		name, _ := tokens.TagName()
		tag := atom.Lookup(name)
		if opened = 0; kind == html.StartTagToken {
			opened = tag
		} else if kind == html.SelfClosingTagToken {
			tokens.NextIsNotRawText()
		}
		if !inline[tag] && kind != html.CommentToken {
			if words := squeeze(line.String()); words != "" {
				lines = append(lines, words)
			}
			line.Reset()
		}
		if kind == html.ErrorToken {
			return title, strings.Join(lines, "\n")
		}
	}
}
