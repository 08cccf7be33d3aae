package schema

import (
	"encoding/binary"
	"time"
)

// The first and last instants of the years 1 to 9999, in microseconds since 1970.
const (
	minDate = -62135596800 * 1e6
	maxDate = 253402300800*1e6 - 1
)

const dayLength = len("2006-01-02")

// AppendDate appends the term of an instant: 8 bytes that sort by time, exact to the microsecond.
func AppendDate(dst []byte, t time.Time) []byte { return appendMicros(dst, t.UnixMicro()) }

func appendMicros(dst []byte, micros int64) []byte {
	return binary.BigEndian.AppendUint64(dst, uint64(micros)^signBit)
}

func dateMicros(term []byte) int64 {
	var padded [8]byte
	copy(padded[:], term)
	return int64(binary.BigEndian.Uint64(padded[:]) ^ signBit)
}

func decodeDate(term []byte) time.Time { return time.UnixMicro(dateMicros(term)).UTC() }

// ParseDate reads an ISO 8601 date and returns the first and last microsecond that it covers, in UTC.
// 2021-03-02 covers its UTC day, 2021-03 its month and 2021 its year. A date with a time, such as
// 2021-03-02T18:00, 2021-03-02 18:00:05.25 or 2021-03-02T18:00:00+01:00, is one instant, in UTC unless
// it names a zone.
func ParseDate(text string) (first, last time.Time, ok bool) {
	var years, months, days int
	switch len(text) {
	case len("2006"):
		text, years = text+"-01-01", 1
	case len("2006-01"):
		text, months = text+"-01", 1
	case dayLength:
		days = 1
	}
	micros, ok := parseMicros(text)
	if !ok {
		return first, last, false
	}
	first = time.UnixMicro(micros).UTC()
	if years+months+days == 0 {
		return first, first, true
	}
	return first, first.AddDate(years, months, days).Add(-time.Microsecond), true
}

type chars interface{ string | []byte }

// mayBeDate turns away nearly all other text in a few instructions.
func mayBeDate[T chars](s T) bool { return len(s) >= dayLength && s[4] == '-' && s[7] == '-' }

// parseMicros reads a full date with an optional time and zone.
func parseMicros[T chars](s T) (int64, bool) {
	if !mayBeDate(s) {
		return 0, false
	}
	century, year, month, day := twoDigits(s, 0), twoDigits(s, 2), twoDigits(s, 5), twoDigits(s, 8)
	if century|year < 0 || month < 1 || month > 12 || day < 1 {
		return 0, false
	}
	midnight := time.Date(century*100+year, time.Month(month), day, 0, 0, 0, 0, time.UTC)
	if day > 28 && midnight.Day() != day {
		return 0, false
	}
	micros := midnight.UnixMicro()
	if len(s) > dayLength {
		clock, ok := parseClock(s[dayLength+1:])
		if separator := s[dayLength]; !ok || separator|0x20 != 't' && separator != ' ' {
			return 0, false
		}
		micros += clock
	}
	return micros, micros >= minDate && micros <= maxDate
}

// parseClock reads hh:mm[:ss[.fraction]][zone] as microseconds since midnight UTC.
func parseClock[T chars](s T) (int64, bool) {
	hour, minute, second, micros := twoDigits(s, 0), twoDigits(s, 3), 0, 0
	if hour|minute < 0 || s[2] != ':' {
		return 0, false
	}
	i := len("15:04")
	if i < len(s) && s[i] == ':' {
		second = twoDigits(s, i+1)
		i += len(":05")
		if i+1 < len(s) && (s[i] == '.' || s[i] == ',') && isDigit(s[i+1]) {
			i++
			for scale := 100_000; i < len(s) && isDigit(s[i]); i, scale = i+1, scale/10 {
				micros += int(s[i]-'0') * scale
			}
		}
	}
	if hour > 23 || minute > 59 || second < 0 || second > 60 {
		return 0, false
	}
	zone, ok := parseZone(s[i:])
	return int64((hour*60+minute-zone)*60+second)*1e6 + int64(micros), ok
}

// parseZone reads nothing, Z, UTC, ±hh, ±hhmm or ±hh:mm as minutes east of UTC.
func parseZone[T chars](s T) (int, bool) {
	if len(s) > 1 && s[0] == ' ' {
		s = s[1:]
	}
	if len(s) == 0 || len(s) == 1 && s[0]|0x20 == 'z' || string(s) == "UTC" {
		return 0, true
	}
	hours, minutes := twoDigits(s, 1), -1
	switch {
	case len(s) == len("+01"):
		minutes = 0
	case len(s) == len("+0100"), len(s) == len("+01:00") && s[3] == ':':
		minutes = twoDigits(s, len(s)-2)
	}
	if hours|minutes < 0 || hours > 23 || minutes > 59 {
		return 0, false
	}
	if s[0] == '-' {
		return -hours*60 - minutes, true
	}
	return hours*60 + minutes, s[0] == '+'
}

// twoDigits returns the number at s[i:i+2], or -1.
func twoDigits[T chars](s T, i int) int {
	if i+1 >= len(s) || !isDigit(s[i]) || !isDigit(s[i+1]) {
		return -1
	}
	return int(s[i]-'0')*10 + int(s[i+1]-'0')
}

func isDigit(c byte) bool { return c-'0' <= 9 }
