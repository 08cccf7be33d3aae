package highlight

import (
	"html"
	"strings"
)

// Snippet is a piece of a value with its matches.
type Snippet struct {
	Text string
	// Marks are ranges of Text, in order. They neither overlap nor touch.
	Marks []Span
	// CutBefore and CutAfter say whether the value goes on beyond Text.
	CutBefore, CutAfter bool
}

// HTML returns the text escaped, with matches in <mark> and an ellipsis where it was cut.
func (s Snippet) HTML() string {
	text := s.Render(html.EscapeString, "<mark>", "</mark>")
	if s.CutBefore {
		text = "…" + text
	}
	if s.CutAfter {
		text += "…"
	}
	return text
}

// Render passes the text through escape, unless that is nil, and puts before and after around each match.
func (s Snippet) Render(escape func(string) string, before, after string) string {
	if escape == nil {
		escape = func(text string) string { return text }
	}
	var out strings.Builder
	out.Grow(len(s.Text) + len(s.Marks)*(len(before)+len(after)))
	at := 0
	for _, mark := range s.Marks {
		out.WriteString(escape(s.Text[at:mark.Start]))
		out.WriteString(before)
		out.WriteString(escape(s.Text[mark.Start:mark.End]))
		out.WriteString(after)
		at = mark.End
	}
	out.WriteString(escape(s.Text[at:]))
	return out.String()
}

// snippet cuts span from a value whose matches are sorted. First is the first match in it.
func (v Value) snippet(span Span, first int) Snippet {
	s := Snippet{
		Text:      v.Text[span.Start:span.End],
		CutBefore: strings.TrimSpace(v.Text[:span.Start]) != "",
		CutAfter:  strings.TrimSpace(v.Text[span.End:]) != "",
	}
	for first > 0 && v.Matches[first-1].Start >= span.Start {
		first--
	}
	for _, m := range v.Matches[first:] {
		if m.Start >= span.End {
			break
		}
		mark := Span{m.Start - span.Start, min(m.End, span.End) - span.Start}
		if last := len(s.Marks) - 1; last >= 0 && mark.Start <= s.Marks[last].End {
			s.Marks[last].End = max(s.Marks[last].End, mark.End)
		} else {
			s.Marks = append(s.Marks, mark)
		}
	}
	return s
}
