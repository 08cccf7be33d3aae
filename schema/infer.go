package schema

import (
	"bytes"
	"errors"
)

var (
	errNotBool = errors.New("is not true or false")
	errNotDate = errors.New("is not a date in the years 1 to 9999, written as 2021-03-02, " +
		"2021-03-02T18:00:00Z or milliseconds since 1970")
)

// infer emits a value by its own kind. first is the first byte of its JSON.
func (m *Mapper) infer(f *field, first byte, text []byte) {
	switch first {
	case '"':
		m.emit(f, KindWords, text)
		m.emit(f, KindWhole, text)
		if mayBeDate(text) {
			if micros, ok := parseMicros(text); ok {
				m.emitTerm(f, KindDate, appendMicros(m.scratch, micros))
			}
		} else if isURL(text) {
			m.emit(f, KindURLWords, text)
		}
	case 't', 'f':
		m.emitTerm(f, KindBool, AppendBool(m.scratch, first == 't'))
	default:
		// An inferred field refuses nothing, so a number out of range counts as the nearest in range.
		_ = m.emitNumber(f, text)
	}
}

// convert emits a value as the field's declared type.
func (m *Mapper) convert(f *field, first byte, text []byte) error {
	switch f.Type {
	case Keyword:
		m.emit(f, KindWhole, text)
	case Number:
		return m.emitNumber(f, bytes.TrimSpace(text))
	case Date:
		return m.emitDate(f, first == '"', bytes.TrimSpace(text))
	case Bool:
		text = bytes.TrimSpace(text)
		truth := bytes.EqualFold(text, []byte("true"))
		if !truth && !bytes.EqualFold(text, []byte("false")) {
			return errNotBool
		}
		m.emitTerm(f, KindBool, AppendBool(m.scratch, truth))
	default:
		m.emit(f, KindWords, text)
		m.emit(f, KindWhole, text)
	}
	return nil
}

func (m *Mapper) emitNumber(f *field, text []byte) error {
	if n, ok := smallInteger(text); ok {
		m.emitTerm(f, KindNumber, appendFloat(m.scratch, float64(n)))
		return nil
	}
	extended, err := appendNumber(m.scratch, string(text))
	m.emitTerm(f, KindNumber, extended)
	return err
}

// epochDigits is the fewest digits that a string needs to pass for milliseconds since 1970. Shorter
// ones are more likely 20210302 or seconds.
const epochDigits = 12

func (m *Mapper) emitDate(f *field, quoted bool, text []byte) error {
	micros, ok := parseMicros(text)
	if !ok {
		millis, whole := smallInteger(text)
		micros = millis * 1000
		if !whole || quoted && len(text) < epochDigits || micros < minDate || micros > maxDate {
			return errNotDate
		}
	}
	m.emitTerm(f, KindDate, appendMicros(m.scratch, micros))
	return nil
}

// smallInteger reads an integer of up to 15 digits, all of which are exact as a float64.
func smallInteger(text []byte) (n int64, ok bool) {
	negative := at(text, 0) == '-'
	if negative {
		text = text[1:]
	}
	if len(text) == 0 || len(text) > 15 {
		return 0, false
	}
	for _, c := range text {
		if !isDigit(c) {
			return 0, false
		}
		n = n*10 + int64(c-'0')
	}
	if negative {
		n = -n
	}
	return n, true
}

// isURL reports whether text is a scheme, "://" and more, with no white space.
func isURL(text []byte) bool {
	const longestScheme = 24
	for i, c := range text {
		switch {
		case (c|0x20)-'a' < 26:
		case c == ':':
			return i > 0 && len(text) > i+3 && text[i+1] == '/' && text[i+2] == '/' &&
				bytes.IndexByte(text, ' ') < 0 && bytes.IndexByte(text, '\n') < 0
		case c == ' ' || i == 0 || !isDigit(c) && c != '+' && c != '-' && c != '.':
			return false
		}
		if i == longestScheme {
			break
		}
	}
	return false
}
