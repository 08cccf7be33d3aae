package schema

import (
	"bytes"
	"crypto/sha256"
	"unicode/utf8"
)

// MaxWhole is the length in bytes up to which a whole value is its own term.
const MaxWhole = 256

const (
	cutMark  = 0xFF // never part of UTF-8
	hashSize = 16
)

// AppendWhole appends the term of a whole value. Up to MaxWhole bytes that is the value itself, even
// if it is empty. A longer one is cut between characters and followed by 0xFF and a 128-bit hash, so
// that different values keep different terms.
func AppendWhole(dst, text []byte) []byte {
	if len(text) <= MaxWhole {
		return append(dst, text...)
	}
	cut := MaxWhole
	for cut > 0 && !utf8.RuneStart(text[cut]) {
		cut--
	}
	hash := sha256.Sum256(text)
	return append(append(append(dst, text[:cut]...), cutMark), hash[:hashSize]...)
}

// AppendBool appends the term of a truth value. False sorts first.
func AppendBool(dst []byte, b bool) []byte {
	if b {
		return append(dst, 1)
	}
	return append(dst, 0)
}

// Decode returns the value of a term: a string (only the start of one that was cut), a json.Number, a
// time.Time in UTC or a bool.
func Decode(k Kind, term []byte) any {
	switch k {
	case KindNumber:
		return decodeNumber(term)
	case KindDate:
		return decodeDate(term)
	case KindBool:
		return len(term) > 0 && term[0] != 0
	}
	if cut := bytes.IndexByte(term, cutMark); cut >= 0 {
		term = term[:cut]
	}
	return string(term)
}

// Float returns a number term as the nearest float64, and a date term as milliseconds since 1970.
// It returns 0 for other kinds.
func Float(k Kind, term []byte) float64 {
	switch k {
	case KindNumber:
		floor, rest := splitNumber(term)
		return floor + float64(rest)
	case KindDate:
		micros := dateMicros(term)
		return float64(micros/1000) + float64(micros%1000)/1000
	}
	return 0
}
