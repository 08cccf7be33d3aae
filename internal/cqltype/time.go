package cqltype

import (
	"bytes"
	"errors"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/lucandra/lucandra/schema"
)

const (
	msPerDay = 86_400_000
	// The years 1 to 9999, which a date field takes, in days since 1970.
	firstDay, lastDay = -719_162, 2_932_896
	// epochDay is 1970-01-01 as a CQL date.
	epochDay    = 1 << 31
	clockLayout = "15:04:05.999999999"
)

var (
	errNotTimestamp = errors.New("want an ISO 8601 date or milliseconds since 1970")
	errNotDate      = errors.New("want a date such as 2021-03-02")
	errNotTime      = errors.New("want a time of day such as 18:30:00.5")
	errNotDuration  = errors.New("want a duration such as 1mo2d3h or P1M2DT3H")
)

// AppendTimestamp writes milliseconds since 1970 as JSON, with the zone and the milliseconds.
func AppendTimestamp(dst []byte, ms int64) []byte {
	if ms < firstDay*msPerDay || ms >= (lastDay+1)*msPerDay {
		return AppendUnindexed(dst, strconv.FormatInt(ms, 10))
	}
	// RFC 3339 is the fast layout, and it has no fixed fraction.
	t := time.UnixMilli(ms).UTC()
	dst = t.AppendFormat(append(dst, '"'), time.RFC3339)
	ms = int64(t.Nanosecond() / 1e6)
	return append(dst[:len(dst)-1], '.', byte('0'+ms/100), byte('0'+ms/10%10), byte('0'+ms%10), 'Z', '"')
}

// AppendDate writes days since 1970 as JSON.
func AppendDate(dst []byte, day int64) []byte {
	if day < firstDay || day > lastDay {
		return AppendUnindexed(dst, strconv.FormatInt(day, 10))
	}
	return append(time.UnixMilli(day*msPerDay).UTC().AppendFormat(append(dst, '"'), time.DateOnly), '"')
}

// AppendTime writes nanoseconds since midnight as JSON.
func AppendTime(dst []byte, nanos int64) []byte {
	return append(time.Unix(0, nanos).UTC().AppendFormat(append(dst, '"'), clockLayout), '"')
}

func parseTimestamp(text []byte, quoted bool) (int64, error) {
	if quoted {
		if first, _, ok := schema.ParseDate(string(text)); ok {
			return first.UnixMilli(), nil
		}
	}
	ms, err := parseInt(text, 8)
	if err != nil {
		return 0, errNotTimestamp
	}
	return ms, nil
}

// parseDate takes a time too if it is midnight, which is how a Go program spells a date.
func parseDate(text []byte) (int64, error) {
	const length = len(time.DateOnly)
	if _, _, ok := schema.ParseDate(string(text)); !ok || len(text) < length {
		return 0, errNotDate
	}
	if clock := bytes.TrimLeft(text[min(length+1, len(text)):], "0:."); len(clock) > 0 && clock[0]-'0' <= 9 {
		return 0, errors.New("a date has no time of day")
	}
	day, _, _ := schema.ParseDate(string(text[:length]))
	return day.UnixMilli() / msPerDay, nil
}

func parseTime(text []byte) (int64, error) {
	for _, layout := range []string{clockLayout, "15:04"} {
		if t, err := time.Parse(layout, string(text)); err == nil {
			return int64(t.Sub(time.Date(0, 1, 1, 0, 0, 0, 0, time.UTC))), nil
		}
	}
	return 0, errNotTime
}

// A duration is months, days and nanoseconds, all of one sign.
type duration [3]int64

var durationUnits = [...]struct {
	name string
	part int
	size int64
}{
	{"y", 0, 12}, {"mo", 0, 1}, {"d", 1, 1}, {"h", 2, 3600e9}, {"m", 2, 60e9}, {"s", 2, 1e9}, {"ms", 2, 1e6},
	{"us", 2, 1e3}, {"ns", 2, 1}, {"w", 1, 7}, {"µs", 2, 1e3},
}

func appendDuration(dst, data []byte) ([]byte, error) {
	var d duration
	for i := range d {
		zigzag, rest, ok := cutVint(data)
		if !ok {
			return nil, errMalformed
		}
		d[i], data = int64(zigzag>>1)^-int64(zigzag&1), rest
	}
	if d == (duration{}) {
		return append(dst, `"0s"`...), nil
	}
	dst = append(dst, '"')
	if d[0]|d[1]|d[2] < 0 {
		dst = append(dst, '-')
	}
	for _, unit := range durationUnits {
		if count := d[unit.part] / unit.size; count != 0 {
			dst = append(strconv.AppendUint(dst, uint64(max(count, -count)), 10), unit.name...)
			d[unit.part] %= unit.size
		}
	}
	return append(dst, '"'), nil
}

// encodeDuration reads a number as nanoseconds, which is how a Go program spells a duration.
func encodeDuration(dst, text []byte, quoted bool) (_ []byte, err error) {
	var d duration
	if quoted {
		d, err = parseDuration(string(text))
	} else {
		d[2], err = parseInt(text, 8)
	}
	for _, part := range d {
		dst = appendVint(dst, uint64(part<<1^part>>63))
	}
	return dst, err
}

func parseDuration(text string) (d duration, err error) {
	text, negative := strings.CutPrefix(strings.ToLower(text), "-")
	if period, iso := strings.CutPrefix(text, "p"); iso {
		days, clock, _ := strings.Cut(period, "t")
		text = strings.ReplaceAll(days, "m", "mo") + clock
	}
	if text == "" {
		return d, errNotDuration
	}
	for text != "" {
		rest := strings.TrimLeft(text, "0123456789.")
		number := text[:len(text)-len(rest)]
		text = strings.TrimLeft(rest, "ymodhsunwµ")
		if err := d.add(number, rest[:len(rest)-len(text)], negative); err != nil {
			return d, err
		}
	}
	return d, nil
}

func (d *duration) add(number, unitName string, negative bool) error {
	if negative {
		number = "-" + number
	}
	for _, unit := range durationUnits {
		if unit.name != unitName {
			continue
		}
		if unit.size >= 1e3 && strings.Contains(number, ".") {
			nanos, err := time.ParseDuration(number + unitName)
			if err != nil {
				return errNotDuration
			}
			return d.add(strconv.FormatInt(int64(nanos), 10), "ns", false)
		}
		count, err := strconv.ParseInt(number, 10, 64)
		if err != nil {
			return errNotDuration
		}
		amount := count * unit.size
		sum := d[unit.part] + amount
		if amount/unit.size != count || (sum < d[unit.part]) != (amount < 0) || unit.part < 2 && (sum > math.MaxInt32 || sum < math.MinInt32) {
			return errRange
		}
		d[unit.part] = sum
		return nil
	}
	return errNotDuration
}
