package wire

import (
	"fmt"
	"iter"
	"math"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/lucandra/lucandra/schema"
)

// Value is a part of a request: a JSON value or a URL parameter. It may be absent.
type Value struct {
	Raw          []byte
	name, parent []byte
	reader       *Reader
}

// Name is the name of the member that holds the value, or that holds its list.
func (v Value) Name() string { return string(v.name) }

// Present reports whether the request has the value.
func (v Value) Present() bool { return v.Raw != nil }

// IsObject reports whether the value is a JSON object.
func (v Value) IsObject() bool { return v.Present() && v.Raw[0] == '{' }

// IsList reports whether the value is a JSON list.
func (v Value) IsList() bool { return v.Present() && v.Raw[0] == '[' }

// IsString reports whether the value is a JSON string or a parameter.
func (v Value) IsString() bool { return v.Present() && v.Raw[0] == '"' }

// IsNumber reports whether the value is a JSON number.
func (v Value) IsNumber() bool {
	return v.Present() && (v.Raw[0] == '-' || '0' <= v.Raw[0] && v.Raw[0] <= '9')
}

// IsParameter reports whether the value is from the URL.
func (v Value) IsParameter() bool {
	return v.Present() && len(v.parent) > 0 && &v.parent[0] == &urlName[0]
}

// IsNull reports whether the value is null, which only the element of a list can be.
func (v Value) IsNull() bool { return v.Present() && v.Raw[0] == 'n' }

// Failf records a fault. The message continues a sentence that starts with the value's name.
func (v Value) Failf(format string, args ...any) {
	if v.reader.err != nil {
		return
	}
	place := fmt.Sprintf("[%.100s]", v.name)
	if v.parent != nil {
		place += fmt.Sprintf(" in [%.100s]", v.parent)
	}
	v.reader.err = Errorf(http.StatusBadRequest, "parsing_exception", "%s %s", place, fmt.Sprintf(format, args...))
}

// Spend counts n things that the request expands to, and records a fault once they pass the limit.
func (v Value) Spend(n, limit int, fault string) bool {
	if v.reader.spent += n; v.reader.spent > limit {
		v.Failf("%s", fault)
	}
	return v.reader.err == nil
}

// Refuse records that the value's name is unknown or not supported.
func (v Value) Refuse() { v.Failf("is not supported; Lucandra's docs/http.md lists what is") }

// Members yields the members of an object, leaving out those that are null, which say nothing.
func (v Value) Members() iter.Seq[Value] {
	return func(yield func(Value) bool) {
		if v.Present() && !v.IsObject() {
			v.Failf("must be an object")
			return
		}
		for name, raw := range schema.Members(v.Raw) {
			if v.reader.err != nil {
				return
			}
			if raw[0] != 'n' && !yield(Value{raw, name, v.name, v.reader}) {
				return
			}
		}
	}
}

// Sole returns the one member of an object. What describes that member in an error.
func (v Value) Sole(what string) Value {
	sole, count := v.Absent(), 0
	for member := range v.Members() {
		if count++; count > 1 {
			v.Failf("takes one %s, but has both [%.100s] and [%.100s]", what, sole.name, member.name)
		}
		sole = member
	}
	if count == 0 {
		v.Failf("needs one %s", what)
	}
	return sole
}

// Elements yields the elements of a list. Any other value counts as a list of one.
func (v Value) Elements() iter.Seq[Value] {
	return func(yield func(Value) bool) {
		if !v.IsList() {
			_ = v.Present() && yield(v)
			return
		}
		for raw := range schema.Elements(v.Raw) {
			if v.reader.err != nil || !yield(Value{raw, v.name, v.parent, v.reader}) {
				return
			}
		}
	}
}

// Text returns a string, or the spelling of a number or bool. An absent value is empty.
func (v Value) Text() string {
	switch {
	case v.IsString():
		text, _ := schema.Unquote(v.Raw)
		return string(text)
	case v.IsObject(), v.IsList(), v.IsNull():
		v.Failf("must be a string, number or boolean")
		return ""
	}
	return string(v.Raw)
}

// Spells reports whether the value is a string with this text. It allocates only for escapes.
func (v Value) Spells(text string) bool {
	own, ok := schema.Unquote(v.Raw)
	return ok && string(own) == text
}

// Texts returns a list of texts. A URL parameter separates them with commas.
func (v Value) Texts() []string {
	if v.IsParameter() {
		return strings.Split(v.Text(), ",")
	}
	var texts []string
	for element := range v.Elements() {
		texts = append(texts, element.Text())
	}
	return texts
}

// Fields is Texts for names or patterns of fields, each of which may be tried on many others.
func (v Value) Fields() []string {
	names := v.Texts()
	if !v.FewFields(len(names)) {
		return nil
	}
	return names
}

// FewFields records a fault if the value stands for more fields than an index can have.
func (v Value) FewFields(count int) bool {
	if count > schema.MaxFields {
		v.Failf("can list at most %d fields", schema.MaxFields)
	}
	return count <= schema.MaxFields
}

// OneOf returns the choice that the value spells, in any case. An absent value is the first choice.
func (v Value) OneOf(choices ...string) string {
	text := v.Text()
	i := slices.IndexFunc(choices, func(choice string) bool { return strings.EqualFold(choice, text) })
	if i < 0 && v.Present() {
		v.Failf("does not support [%.100s]; it can be [%s]", text, strings.Join(choices, "], ["))
	}
	return choices[max(i, 0)]
}

// Bool is false for an absent value, and true for a parameter with no text, as in ?pretty.
func (v Value) Bool() bool {
	return string(v.Raw) == `""` || v.OneOf("false", "true") == "true"
}

// Int64 returns a whole number that is not negative.
func (v Value) Int64() int64 {
	n, err := strconv.ParseInt(v.Text(), 10, 64)
	if v.Present() && (err != nil || n < 0) {
		v.Failf("must be a whole number, 0 or more")
		return 0
	}
	return n
}

// Int is Int64 for counts, which it caps far above any limit so that their sums cannot overflow.
func (v Value) Int() int { return int(min(v.Int64(), 1<<30-1)) }

// Float returns a finite number.
func (v Value) Float() float64 {
	f, err := strconv.ParseFloat(v.Text(), 64)
	if err != nil || math.IsNaN(f) || math.IsInf(f, 0) {
		v.Failf("must be a number")
		return 0
	}
	return f
}

var timeUnits = map[string]time.Duration{
	"nanos": time.Nanosecond, "micros": time.Microsecond, "ms": time.Millisecond,
	"s": time.Second, "m": time.Minute, "h": time.Hour, "d": 24 * time.Hour,
}

// Duration reads a length of time such as 30s. An absent value is 0.
func (v Value) Duration() time.Duration {
	if !v.Present() {
		return 0
	}
	text := v.Text()
	digits := strings.TrimRight(text, "abcdefghijklmnopqrstuvwxyz")
	n, err := strconv.ParseInt(digits, 10, 64)
	unit := timeUnits[text[len(digits):]]
	if err != nil || n <= 0 || unit == 0 || n > math.MaxInt64/int64(unit) {
		v.Failf("must be a time such as 500ms, 30s, 5m, 2h or 1d")
		return 0
	}
	return time.Duration(n) * unit
}

// Absent returns an absent value that reports its faults under the name of v.
func (v Value) Absent() Value {
	v.Raw = nil
	return v
}
