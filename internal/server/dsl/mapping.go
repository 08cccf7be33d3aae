package dsl

import (
	"slices"
	"strings"

	"github.com/lucandra/lucandra/analysis"
	"github.com/lucandra/lucandra/internal/server/wire"
	"github.com/lucandra/lucandra/schema"
)

// Fields are the types that a mapping declares.
type Fields map[string]schema.Type

var fieldTypes = map[string]schema.Type{
	"text": schema.Text, "keyword": schema.Keyword, "boolean": schema.Bool, "date": schema.Date,
	"long": schema.Number, "integer": schema.Number, "short": schema.Number, "byte": schema.Number,
	"unsigned_long": schema.Number, "double": schema.Number, "float": schema.Number, "half_float": schema.Number,
}

// ReadIndex translates the body that creates an index.
func ReadIndex(v wire.Value) Fields {
	fields := Fields{}
	for m := range v.Members() {
		switch m.Name() {
		case "mappings":
			fields = ReadMapping(m)
		case "settings":
			readSettings(m)
		default:
			m.Refuse()
		}
	}
	return fields
}

// readSettings accepts only what is true of every index. Copies are the store's concern.
func readSettings(v wire.Value) {
	for m := range v.Members() {
		switch strings.TrimPrefix(m.Name(), "index.") {
		case "index":
			readSettings(m)
		case "number_of_shards":
			m.OneOf("1")
		case "number_of_replicas":
			m.OneOf("0")
		default:
			m.Refuse()
		}
	}
}

// ReadMapping translates an object with "properties".
func ReadMapping(v wire.Value) Fields {
	fields := Fields{}
	for m := range v.Members() {
		fields.readObjectOption("", m)
	}
	return fields
}

func (f Fields) readObjectOption(prefix string, m wire.Value) {
	switch m.Name() {
	case "properties":
		for property := range m.Members() {
			f.readProperty(prefix+property.Name(), property)
		}
	case "dynamic":
		m.OneOf("true")
	default:
		m.Refuse()
	}
}

func (f Fields) readProperty(name string, v wire.Value) {
	kind := "object"
	for m := range v.Members() {
		if m.Name() == "type" {
			if kind = m.Text(); kind != "object" && fieldTypes[kind] == "" {
				m.Failf("does not support [%.100s]; use text, keyword, date, boolean, object or a type of number", kind)
			}
		}
	}
	declared, stored, inferred := fieldTypes[kind], false, false
	for m := range v.Members() {
		switch option := m.Name(); {
		case option == "type":
		case option == "enabled" && kind == "object", option == "index" && kind == "text":
			stored = !m.Bool()
		case kind == "object":
			f.readObjectOption(name+".", m)
		case option == "index", option == "doc_values" && kind != "text":
			m.OneOf("true")
		case option == "analyzer" && kind == "text":
			declared = schema.Type(m.OneOf(analysis.Names()...))
		case option == "format" && kind == "date":
			readDateFormat(m)
		case option == "fields" && kind == "text":
			readMultiFields(m)
		case option == "meta":
			if only := m.Sole("member"); only.Name() != "inferred" {
				only.Refuse()
			}
			inferred = true
		default:
			m.Refuse()
		}
	}
	if stored {
		f[name] = schema.Stored
	} else if kind != "object" && !inferred {
		f[name] = declared
	}
}

// readMultiFields accepts the one multi-field that every text field has.
func readMultiFields(v wire.Value) {
	for field := range v.Members() {
		if field.Name() != "keyword" {
			field.Failf("is not supported: the only multi-field is [keyword]")
		}
		for m := range field.Members() {
			switch m.Name() {
			case "type":
				m.OneOf("keyword")
			case "ignore_above":
				m.OneOf("256")
			default:
				m.Refuse()
			}
		}
	}
}

// WriteMapping adds the member "mappings" to an open object.
func WriteMapping(w *wire.Writer, s *schema.Schema) {
	w.Key("mappings").Object()
	if fields := s.Fields(); len(fields) > 0 {
		writeProperties(w, s, fields, "")
	}
	w.EndObject()
}

// writeProperties nests sorted fields whose names start with prefix. Where a name holds both
// values and objects, which a mapping cannot say, the nested fields keep their dots.
func writeProperties(w *wire.Writer, s *schema.Schema, fields []schema.Field, prefix string) {
	w.Key("properties").Object()
	for len(fields) > 0 {
		name := fields[0].Name[len(prefix):]
		object, _, nested := strings.Cut(name, ".")
		count := 1
		if _, hasValues := s.Field(prefix + object); nested && !hasValues {
			inner := prefix + object + "."
			if count = slices.IndexFunc(fields, func(f schema.Field) bool { return !strings.HasPrefix(f.Name, inner) }); count < 0 {
				count = len(fields)
			}
			writeProperties(w.Name(object).Object(), s, fields[:count], inner)
		} else {
			writeField(w.Name(name).Object(), fields[0])
		}
		w.EndObject()
		fields = fields[count:]
	}
	w.EndObject()
}

func writeField(w *wire.Writer, field schema.Field) {
	switch kinds := field.Kinds; {
	case kinds == 0:
		w.Literal(`"type":"object","enabled":false`)
		return
	case kinds.Has(schema.KindDate):
		w.Literal(`"type":"date"`)
	case kinds.Has(schema.KindWords):
		w.Literal(`"type":"text","fields":{"keyword":{"type":"keyword"}}`)
		if field.Type != schema.Text && field.Type != schema.Inferred {
			w.Key("analyzer").String(string(field.Type))
		}
	case kinds.Has(schema.KindWhole):
		w.Literal(`"type":"keyword"`)
	case kinds.Has(schema.KindNumber):
		w.Literal(`"type":"double"`)
	default:
		w.Literal(`"type":"boolean"`)
	}
	if field.Type == schema.Inferred {
		w.Key("meta").Object().Key("inferred").String(field.Kinds.String()).EndObject()
	}
}
