package dsl

import (
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/lucandra/lucandra/internal/server/wire"
	"github.com/lucandra/lucandra/schema"
)

// dateLayout is how Elasticsearch prints dates.
const dateLayout = "2006-01-02T15:04:05.000Z07:00"

func isoDate(t time.Time) string { return t.Format(time.RFC3339Nano) }

// readDateFormat accepts the formats that dates are read in anyway.
func readDateFormat(v wire.Value) {
	for format := range strings.SplitSeq(v.Text(), "||") {
		switch format {
		case "strict_date_optional_time", "date_optional_time", "strict_date_optional_time_nanos",
			"strict_date", "date", "yyyy-MM-dd", "epoch_millis":
		default:
			v.Failf("does not support [%.100s]; dates are ISO 8601, or numbers of milliseconds", format)
		}
	}
}

// value returns a value of a field as the library reads it. For dates that resolves milliseconds
// and date math, whose rounding goes to the unit's last moment if up is set.
func (s Scope) value(field string, v wire.Value, up bool) string {
	text := v.Text()
	if !s.kinds(field).Has(schema.KindDate) {
		return text
	}
	if date, ok := s.dateMath(v, text, up); ok {
		return isoDate(date)
	}
	const yearDigits = 4
	if _, err := strconv.ParseFloat(text, 64); err == nil && s.countsMillis(field) && (v.IsNumber() || len(text) > yearDigits) {
		return isoDate(fromMillis(v))
	}
	return text
}

func fromMillis(v wire.Value) time.Time {
	const first, last = -62135596800e3, 253402300800e3 // the years 1 to 9999
	millis := v.Float()
	if millis < first || millis >= last {
		v.Failf("is not a date in milliseconds between the years 1 and 9999")
		return time.Time{}
	}
	whole, fraction := math.Modf(millis)
	return time.UnixMicro(int64(whole)*1000 + int64(math.Round(fraction*1000))).UTC()
}

// writeMillis keeps a date's microseconds as a fraction, so that search_after can resume from it.
func writeMillis(w *wire.Writer, t time.Time) {
	if micros := t.UnixMicro(); micros%1000 != 0 {
		w.Float(float64(micros) / 1000)
	} else {
		w.Int64(t.UnixMilli())
	}
}

var dateStep = regexp.MustCompile(`^(?:([+-]\d{1,6})|/)([yMwdhHms])`)

// dateMath resolves forms such as now-1d/d and 2024-01-31||+1M, in UTC.
func (s Scope) dateMath(v wire.Value, text string, up bool) (time.Time, bool) {
	date := s.Now.UTC().Truncate(time.Millisecond)
	steps, ok := strings.CutPrefix(text, "now")
	if ok && steps != "" && !strings.ContainsAny(steps[:1], "+-/") {
		return date, false
	}
	if !ok {
		anchor, rest, anchored := strings.Cut(text, "||")
		if date, _, ok = schema.ParseDate(anchor); !anchored || !ok {
			return date, false
		}
		steps = rest
	}
	for steps != "" {
		step := dateStep.FindStringSubmatch(steps)
		if step == nil {
			v.Failf("has date math that cannot be read at [%.40s]; write it as in now-1d/d", steps)
			break
		}
		unit := step[2][0]
		if count, err := strconv.Atoi(step[1]); err == nil {
			date = addUnits(date, unit, count)
		} else if date = startOfUnit(date, unit); up {
			date = addUnits(date, unit, 1).Add(-time.Microsecond)
		}
		steps = steps[len(step[0]):]
	}
	return date, true
}

var clockUnits = map[byte]int64{'w': 7 * 86400, 'd': 86400, 'h': 3600, 'H': 3600, 'm': 60, 's': 1}

// addUnits moves a date in UTC. A day that the new month lacks becomes its last.
func addUnits(t time.Time, unit byte, count int) time.Time {
	switch unit {
	case 'y':
		return addUnits(t, 'M', 12*count)
	case 'M':
		moved := t.AddDate(0, count, 0)
		if moved.Day() != t.Day() {
			moved = moved.AddDate(0, 0, -moved.Day())
		}
		return moved
	}
	return time.Unix(t.Unix()+clockUnits[unit]*int64(count), int64(t.Nanosecond())).UTC()
}

func startOfUnit(t time.Time, unit byte) time.Time {
	switch unit {
	case 'y':
		return time.Date(t.Year(), 1, 1, 0, 0, 0, 0, time.UTC)
	case 'M':
		return time.Date(t.Year(), t.Month(), 1, 0, 0, 0, 0, time.UTC)
	}
	return t.Truncate(time.Duration(clockUnits[unit]) * time.Second) // It counts from a Monday.
}

// readZone takes a name such as Europe/Paris or an offset such as +01:00.
func readZone(v wire.Value) *time.Location {
	name := v.Text()
	if t, err := time.Parse("Z07:00", name); err == nil {
		if _, offset := t.Zone(); offset != 0 {
			return time.FixedZone(name, offset)
		}
		return time.UTC
	}
	zone, err := time.LoadLocation(name)
	if err != nil || zone == time.Local {
		v.Failf("does not know [%.100s]; use a name such as Europe/Paris or an offset such as +01:00", name)
		return time.UTC
	}
	return zone
}

var (
	javaPattern = regexp.MustCompile(`^(yyyy|uuuu|MM|dd|HH|mm|ss|\.SSS|'T'|[-/:. ])+$`)
	javaToGo    = strings.NewReplacer("yyyy", "2006", "uuuu", "2006", "MM", "01", "dd", "02", "HH", "15", "mm", "04", "ss", "05", ".SSS", ".000", "'T'", "T")
)

// readLayout translates the numeric parts of Java's date patterns.
func readLayout(v wire.Value) string {
	pattern := v.Text()
	if pattern == "strict_date_optional_time" {
		return dateLayout
	}
	if !javaPattern.MatchString(pattern) || strings.Contains(pattern, "MMM") {
		v.Failf("does not support [%.100s]; combine yyyy, MM, dd, HH, mm, ss and .SSS", pattern)
	}
	return javaToGo.Replace(pattern)
}
