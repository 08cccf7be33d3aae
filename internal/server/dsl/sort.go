package dsl

import (
	"encoding/json"
	"slices"
	"strings"
	"time"

	"github.com/lucandra/lucandra/internal/server/wire"
	"github.com/lucandra/lucandra/query"
	"github.com/lucandra/lucandra/schema"
	"github.com/lucandra/lucandra/search"
)

var (
	byScore = search.SortField{Field: search.ByScore, Descending: true}
	byID    = search.SortField{Field: schema.IDField}
)

func scoresAlike(q query.Query) bool {
	_, all := q.(query.All)
	return all
}

// OrderShifts reports whether a write to some documents can change the order of others.
func (t *Search) OrderShifts() bool {
	byScore := func(key search.SortField) bool { return key.Field == search.ByScore }
	return slices.ContainsFunc(t.Request.Sort, byScore) && !t.scope.tiesAlways(t.Request.Query)
}

// tiesAlways is true only if all of a query's matches have one score, whatever else the index holds.
func (s Scope) tiesAlways(q query.Query) bool {
	switch q := q.(type) {
	case nil, query.All, query.None, query.IDs, query.Constant, query.Exists, query.Range, query.Prefix, query.Wildcard, query.Regexp:
		return true
	case query.Term, query.Match:
		field, _ := query.FieldOf(q)
		kinds := s.kinds(field)
		return kinds != 0 && !kinds.Has(schema.KindWords) && !kinds.Has(schema.KindURLWords)
	case query.Boost:
		return s.tiesAlways(q.Query)
	case query.Bool:
		return len(q.Should) == 0 && !slices.ContainsFunc(q.Must, func(q query.Query) bool { return !s.tiesAlways(q) })
	}
	return false
}

func (t *Search) readSort(v wire.Value) {
	t.Request.Sort = nil
	if v.IsParameter() {
		for _, text := range v.Texts() {
			t.addSortText(v, text)
		}
	} else {
		for element := range v.Elements() {
			if !element.IsObject() {
				t.addSortText(element, element.Text())
				continue
			}
			for m := range element.Members() {
				t.addSortObject(m)
			}
		}
	}
	t.shownSort = len(t.Request.Sort)
}

// addSortText reads FIELD, FIELD:asc or FIELD:desc.
func (t *Search) addSortText(v wire.Value, text string) {
	field, descending := strings.CutSuffix(text, ":desc")
	if !descending {
		field, descending = strings.TrimSuffix(text, ":asc"), text == search.ByScore
	}
	t.addSort(v, search.SortField{Field: field, Descending: descending}, false)
}

func (t *Search) addSortObject(v wire.Value) {
	key := search.SortField{Field: v.Name(), Descending: v.Name() == search.ByScore}
	order, mode, mayBeUnknown := v, v.Absent(), false
	if v.IsObject() {
		order = v.Absent()
		for m := range v.Members() {
			switch m.Name() {
			case "order":
				order = m
			case "mode":
				mode = m
			case "missing":
				m.OneOf("_last")
			case "unmapped_type":
				mayBeUnknown = m.Text() != ""
			default:
				m.Refuse()
			}
		}
	}
	if order.Present() {
		key.Descending = order.OneOf("asc", "desc") == "desc"
	}
	if key.Descending {
		mode.OneOf("max")
	} else {
		mode.OneOf("min")
	}
	t.addSort(v, key, mayBeUnknown)
}

func (t *Search) addSort(v wire.Value, key search.SortField, mayBeUnknown bool) {
	if key.Field != search.ByScore && key.Field != search.ByDoc && t.scope.kinds(key.Field) == 0 && !mayBeUnknown {
		v.Failf("cannot sort: no mapping found for [%.100s]; give [unmapped_type] to allow that", key.Field)
	}
	if v.FewFields(len(t.Request.Sort) + 1) {
		t.Request.Sort = append(t.Request.Sort, key)
	}
}

// readAfter undoes writeSortValue.
func (t *Search) readAfter(v wire.Value) {
	if !v.Present() {
		return
	}
	var values []wire.Value
	for element := range v.Elements() {
		values = append(values, element)
	}
	if keys := len(t.Request.Sort); len(values) != keys || keys == 0 || t.Request.Offset > 0 {
		v.Failf("needs a [sort], one value for each of its %d keys, and no [from]", keys)
		return
	}
	for i, value := range values {
		t.Request.AfterValues = append(t.Request.AfterValues, t.afterValue(t.Request.Sort[i].Field, value))
	}
}

func (t *Search) afterValue(field string, v wire.Value) any {
	switch {
	case v.IsNull():
		return nil
	case field == search.ByScore:
		return float32(v.Float())
	case field == search.ByDoc:
		return v.Int()
	case v.IsNumber() && t.scope.countsMillis(field):
		return fromMillis(v)
	case v.IsNumber():
		return json.Number(v.Raw)
	case !v.IsString():
		return v.Bool()
	}
	text := v.Text()
	if date, _, ok := schema.ParseDate(text); ok && t.scope.kinds(field).Has(schema.KindDate) {
		return date
	}
	return text
}

func (t *Search) writeSortValue(w *wire.Writer, field string, value any) {
	switch value := value.(type) {
	case string:
		w.String(value)
	case json.Number:
		w.Literal(string(value))
	case time.Time:
		if t.scope.countsMillis(field) {
			writeMillis(w, value)
		} else {
			w.String(isoDate(value))
		}
	case bool:
		w.Bool(value)
	case float32:
		w.Score(value)
	case int:
		w.Int(value)
	default:
		w.Null()
	}
}
