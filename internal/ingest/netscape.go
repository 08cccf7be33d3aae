package ingest

import (
	"bytes"
	"cmp"
	"errors"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/lucandra/lucandra/schema"
)

func (in *input) readBookmarks(head []byte) error {
	var err error
	if bytes.HasPrefix(bytes.TrimSpace(head), []byte("{")) {
		err = in.readBrowserJSON()
	} else {
		err = in.readNetscape()
	}
	if err != nil {
		return err
	}
	return in.releaseBookmarks()
}

// netscape reads the HTML that browsers and bookmark services export. It is a loose dialect whose
// elements are mostly never closed, so it is read as tokens rather than as a tree.
type netscape struct {
	*input
	line      int
	folders   []string // one for each open list
	heading   string   // names the next list
	current   *bookmark
	undecoded error     // of the current bookmark
	within    atom.Atom // whose text is being collected: A, H3, Dd or none
	text      strings.Builder
	sawCommas bool // in tags
}

func (in *input) readNetscape() error {
	n := &netscape{input: in, line: 1}
	tokens := html.NewTokenizer(in.window)
	tokens.SetMaxBuf(schema.MaxDocumentSize)
	for {
		kind := tokens.Next()
		lines := countLines(tokens.Raw())
		below, undecoded := in.charset.check(tokens.Raw())
		var err error
		switch kind {
		case html.ErrorToken:
			if errors.Is(tokens.Err(), html.ErrBufferExceeded) {
				return in.fail(n.line, "%w", schema.ErrTooLarge)
			}
			if err := unlessEOF(tokens.Err()); err != nil {
				return err
			}
			return n.endEntry()
		case html.TextToken:
			if n.within != 0 && n.text.Len() <= schema.MaxDocumentSize {
				n.text.Write(tokens.Text())
			}
		case html.StartTagToken, html.SelfClosingTagToken:
			err = n.start(tokens.Token())
		case html.EndTagToken:
			err = n.end(tokens.Token())
		}
		switch {
		case err != nil:
			return err
		case undecoded != nil && n.within == atom.H3:
			return in.fail(n.line+below, "%w", undecoded)
		case undecoded != nil && n.current != nil && n.undecoded == nil:
			n.current.line, n.undecoded = n.line+below, undecoded
		}
		n.line += lines
	}
}

func (n *netscape) start(tag html.Token) error {
	switch tag.DataAtom {
	case atom.Br:
		n.text.WriteByte('\n')
	case atom.Dd:
		n.collect(atom.Dd)
	case atom.A:
		attributes := map[string]string{}
		for _, a := range tag.Attr {
			attributes[a.Key] = a.Val
		}
		// A link inside a description is part of it.
		if attributes["href"] != "" && (n.within != atom.Dd || attributes["add_date"] != "") {
			err := n.endEntry()
			n.startBookmark(attributes)
			return err
		}
	case atom.Dt, atom.Dl, atom.Hr:
		err := n.endEntry()
		if tag.DataAtom == atom.Dl {
			n.folders = append(n.folders, n.heading)
		}
		if n.heading = ""; len(n.folders) > maxFolderDepth {
			return n.fail(n.line, "%w", errDeepFolders)
		}
		return err
	case atom.H3:
		if n.within != atom.Dd {
			err := n.endEntry()
			n.collect(atom.H3)
			return err
		}
	}
	return nil
}

const maxFolderDepth = 256

var errDeepFolders = errors.New("bookmark folders are nested more than 256 deep")

func (n *netscape) end(tag html.Token) error {
	switch tag.DataAtom {
	case n.within:
		n.collect(0)
	case atom.Dl:
		n.folders, n.heading = n.folders[:max(len(n.folders)-1, 0)], ""
		return n.endEntry()
	}
	return nil
}

func (n *netscape) startBookmark(attributes map[string]string) {
	// Browsers allow spaces in a tag. Old exports of services, which mark what is private, separate
	// tags with them.
	_, fromService := attributes["private"]
	n.sawCommas = n.sawCommas || strings.Contains(attributes["tags"], ",")
	n.current = &bookmark{
		URL:         attributes["href"],
		Tags:        splitTags(attributes["tags"], fromService && !n.sawCommas),
		Folder:      folderPath(n.folders),
		Added:       addedDate(cmp.Or(attributes["add_date"], attributes["time_added"])),
		Description: strings.TrimSpace(attributes["description"]),
		line:        n.line,
	}
	n.collect(atom.A)
}

// collect files the text gathered so far, and starts on that of another element.
func (n *netscape) collect(next atom.Atom) {
	text := strings.TrimSpace(n.text.String())
	switch {
	case n.within == atom.H3:
		n.heading = squeeze(text)
	case n.within == atom.A:
		n.current.Title = squeeze(text)
	case n.within == atom.Dd && n.current != nil && text != "":
		n.current.Description = text
	}
	n.text.Reset()
	n.within = next
}

func (n *netscape) endEntry() error {
	n.collect(0)
	b, undecoded := n.current, n.undecoded
	n.current, n.undecoded = nil, nil
	switch {
	case b == nil:
		return nil
	case undecoded != nil:
		return n.bad(b.line, undecoded)
	}
	return n.addBookmark(*b)
}

// squeeze turns each run of white space into one space, as a browser does.
func squeeze(text string) string { return strings.Join(strings.Fields(text), " ") }
