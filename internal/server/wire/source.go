package wire

import (
	"bytes"
	"slices"
	"strings"

	"github.com/lucandra/lucandra/internal/pattern"
	"github.com/lucandra/lucandra/schema"
)

var literalExceptStars = strings.NewReplacer(`\`, `\\`, `?`, `\?`)

// Glob compiles a name in which * stands for any text.
func Glob(name string) *pattern.Pattern {
	return pattern.Wildcard(literalExceptStars.Replace(name), nil)
}

// SourceFilter selects the parts of documents to return. The zero value keeps everything.
type SourceFilter struct {
	// Off leaves documents out altogether.
	Off                bool
	includes, excludes []*pattern.Pattern
}

// Read applies a "_source" value: a bool, field patterns, or an object of includes and excludes.
func (f *SourceFilter) Read(v Value) {
	switch string(bytes.Trim(v.Raw, `"`)) {
	case "":
	case "true", "false":
		f.Off = !v.Bool()
	default:
		if !v.IsObject() {
			f.Include(v)
			return
		}
		for m := range v.Members() {
			switch m.Name() {
			case "includes", "include":
				f.Include(m)
			case "excludes", "exclude":
				f.Exclude(m)
			default:
				m.Refuse()
			}
		}
	}
}

// Include keeps only the fields that a list of patterns selects.
func (f *SourceFilter) Include(v Value) { f.includes = append(f.includes, fieldPatterns(v)...) }

// Exclude leaves out the fields that a list of patterns selects.
func (f *SourceFilter) Exclude(v Value) { f.excludes = append(f.excludes, fieldPatterns(v)...) }

// fieldPatterns matches the fields that a list names, and those nested in them.
func fieldPatterns(v Value) (patterns []*pattern.Pattern) {
	for _, name := range v.Fields() {
		patterns = append(patterns, Glob(name), Glob(name+".*"))
	}
	return patterns
}

// Write adds the member "_source" to an open object, unless the filter is off.
func (f *SourceFilter) Write(w *Writer, source []byte) {
	if !f.Off {
		f.WriteValue(w.Key("_source"), source)
	}
}

// WriteValue adds the selected parts of a document.
func (f *SourceFilter) WriteValue(w *Writer, source []byte) {
	if f.includes == nil && f.excludes == nil {
		w.Raw(source)
		return
	}
	f.object(w, source, make([]byte, 0, 64))
}

// object writes an object whose members' paths start with prefix, and reports whether it kept any.
func (f *SourceFilter) object(w *Writer, raw, prefix []byte) (kept bool) {
	w.Object()
	for name, value := range schema.Members(raw) {
		path, before := append(prefix, name...), len(w.Bytes)
		if !matchesAny(f.excludes, path) && f.value(w.Name(string(name)), value, path) {
			kept = true
		} else {
			w.Bytes = w.Bytes[:before]
		}
	}
	w.EndObject()
	return kept
}

// value writes the value at a path, and reports whether it is to be kept.
func (f *SourceFilter) value(w *Writer, raw, path []byte) (kept bool) {
	kept = f.includes == nil || matchesAny(f.includes, path)
	switch raw[0] {
	case '{':
		return f.object(w, raw, append(path, '.')) || kept
	case '[':
		w.List()
		for element := range schema.Elements(raw) {
			if before := len(w.Bytes); f.value(w, element, path) {
				kept = true
			} else {
				w.Bytes = w.Bytes[:before]
			}
		}
		w.EndList()
	default:
		if kept {
			w.Raw(raw)
		}
	}
	return kept
}

func matchesAny(patterns []*pattern.Pattern, path []byte) bool {
	return slices.ContainsFunc(patterns, func(p *pattern.Pattern) bool { return p.Match(path) })
}
