package ingest

import (
	"math"
	"net/mail"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/lucandra/lucandra/schema"
)

// orders is a set of orders of day, month and year.
type orders uint8

const (
	dayFirst orders = 1 << iota
	monthFirst
	yearFirst
	anyOrder = dayFirst | monthFirst | yearFirst
)

var orderNames = map[string]orders{"dmy": dayFirst, "mdy": monthFirst, "ymd": yearFirst}

// date is a cell's value in ISO form under each order, or "" where it has none.
type date [3]string

func everyOrder(iso string) date { return date{iso, iso, iso} }

// allows returns the orders under which the cell is a date.
func (d date) allows() (set orders) {
	for i, iso := range d {
		if iso != "" {
			set |= 1 << i
		}
	}
	return set
}

// under returns the cell's value, and whether it is the same under all of the orders that give one.
func (d date) under(set orders) (iso string, certain bool) {
	for i, reading := range d {
		if set&(1<<i) != 0 && reading != "" {
			if iso != "" && iso != reading {
				return "", false
			}
			iso = reading
		}
	}
	return iso, true
}

var (
	clockPattern   = regexp.MustCompile(`(?i)^(.+?)(?:,? +(?:at )?|T)(\d{1,2}:\d\d(?::\d\d(?:\.\d+)?)?)[ \x{202f}]?([AP]M)? ?(Z|UTC|GMT|[-+]\d\d:?\d\d)?$`)
	numericPattern = regexp.MustCompile(`^(\d{1,4})([-/.]) ?(\d{1,2})([-/.]) ?(\d{1,4})$`)
	mailPattern    = regexp.MustCompile(`^\w{3}, \d.*(\d{4}|GMT|UTC?)$`)
	ordinal        = regexp.MustCompile(`(\d)(st|nd|rd|th)\b`)

	numericLayouts = [3][]string{{"2/1/2006", "2/1/06"}, {"1/2/2006", "1/2/06"}, {"2006/1/2", "06/1/2"}}
	namedLayouts   = []string{"2 Jan 2006", "2 January 2006", "Jan 2 2006", "January 2 2006", "2006 Jan 2",
		"Mon Jan 2 2006", "Monday January 2 2006", "Mon 2 Jan 2006", "Monday 2 January 2006"}
	datePunctuation = strings.NewReplacer(",", " ", ".", " ", "-", " ", "/", " ", "Sept ", "Sep ")
)

// readDate reads a date with an optional time. 1.2.10 is more often a version, so it is a date only
// if the user has said that there are dates.
func readDate(cell string, expected bool) date {
	if !strings.ContainsAny(cell, "-/. ") {
		return date{}
	}
	if _, _, ok := schema.ParseDate(cell); ok && len(cell) >= len(time.DateOnly) {
		return everyOrder(cell)
	}
	if mailPattern.MatchString(cell) {
		if t, err := mail.ParseDate(cell); err == nil {
			return everyOrder(t.Format(time.RFC3339))
		}
	}
	day, clock, ok := cutClock(cell)
	if !ok {
		return date{}
	}
	parts := numericPattern.FindStringSubmatch(day)
	if parts == nil {
		words := strings.Join(strings.Fields(datePunctuation.Replace(ordinal.ReplaceAllString(day, "$1"))), " ")
		layouts := namedLayouts
		if strings.Count(day, "-") == 2 {
			layouts = []string{"2 Jan 2006", "2006 Jan 2", "2 Jan 06"} // the last is Excel's 5-Mar-24
		}
		return everyOrder(parseDay(words, layouts, clock))
	}
	longYear := len(parts[1]) == 4 || len(parts[5]) == 4
	if parts[2] != parts[4] || !longYear && parts[2] != "/" && clock == "" && !expected {
		return date{}
	}
	var d date
	for i, layouts := range numericLayouts {
		d[i] = parseDay(parts[1]+"/"+parts[3]+"/"+parts[5], layouts, clock)
	}
	if len(parts[1]) == 4 {
		return everyOrder(d[2])
	}
	return d
}

// serialDate reads a spreadsheet's count of days. Only five digits count, which are 1927 to 2173, so
// that a year or 20240301 is not taken for one.
func serialDate(cell string) string {
	days, _ := strconv.ParseFloat(cell, 64)
	if days < 1e4 || days >= 1e5 {
		return ""
	}
	const daysTo1970 = 25569
	t := time.Unix(int64(math.Round((days-daysTo1970)*86400)), 0).UTC()
	if days == math.Trunc(days) {
		return t.Format(time.DateOnly)
	}
	return t.Format("2006-01-02T15:04:05")
}

func parseDay(text string, layouts []string, clock string) string {
	for _, layout := range layouts {
		if t, err := time.Parse(layout, text); err == nil && t.Year() > 0 {
			return t.Format(time.DateOnly) + clock
		}
	}
	return ""
}

// cutClock splits off a time of day, and returns it as the end of an ISO date.
func cutClock(cell string) (day, clock string, ok bool) {
	parts := clockPattern.FindStringSubmatch(cell)
	if parts == nil {
		return cell, "", true
	}
	layout, half := "15:04", strings.ToUpper(parts[3])
	if half != "" {
		layout = "3:04"
	}
	if strings.Count(parts[2], ":") == 2 {
		layout += ":05"
	}
	if half != "" {
		layout += "PM"
	}
	t, err := time.Parse(layout, parts[2]+half)
	zone := parts[4]
	if zone != "" && zone[0] != '+' && zone[0] != '-' {
		zone = "Z"
	}
	return parts[1], t.Format("T15:04:05.999999999") + zone, err == nil
}
