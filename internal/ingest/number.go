package ingest

import (
	"regexp"
	"strings"

	"golang.org/x/text/width"
)

// marks is a set of decimal marks.
type marks uint8

const (
	point marks = 1 << iota
	comma
)

var decimalNames = map[string]marks{"point": point, ".": point, "comma": comma, ",": comma}

// maxDigits is the length beyond which a run of digits is a code: as a number it would not be exact.
const maxDigits = 19

// plainNumber reports whether a cell is a JSON number with no exponent, and how many decimals it has.
func plainNumber(cell string) (decimals int, ok bool) {
	cell = strings.TrimPrefix(cell, "-")
	whole := countDigits(cell)
	if whole == 0 || whole > maxDigits || whole > 1 && cell[0] == '0' {
		return 0, false
	}
	if whole == len(cell) {
		return 0, true
	}
	decimals = countDigits(cell[whole+1:])
	return decimals, cell[whole] == '.' && decimals > 0 && whole+1+decimals == len(cell)
}

func countDigits(text string) int {
	n := 0
	for n < len(text) && text[n]-'0' <= 9 {
		n++
	}
	return n
}

// number is a cell's value as JSON under each decimal mark, or "" where it has none.
type number struct{ point, comma string }

func (n number) valid() bool { return n.point != "" || n.comma != "" }

// shows returns the one mark under which the cell is a number, or 0.
func (n number) shows() marks {
	switch {
	case n.comma == "" && n.point != "":
		return point
	case n.point == "" && n.comma != "":
		return comma
	}
	return 0
}

func (n number) under(mark marks) string {
	if mark == comma {
		return n.comma
	}
	return n.point
}

// An exponent needs a sign or decimals, because 12E3 is more often a code.
const (
	groupSpace = ` '’\x{a0}\x{202f}\x{2009}`
	exponent   = `([eE][-+]?\d{1,3})?$`
)

var (
	withPoint = regexp.MustCompile(`^(0|[1-9]\d*|[1-9]\d{0,2}(?:[,` + groupSpace + `]\d{3})+|[1-9]\d?(?:,\d\d)+,\d{3})?(?:\.(\d+))?` + exponent)
	withComma = regexp.MustCompile(`^(0|[1-9]\d*|[1-9]\d{0,2}(?:[.` + groupSpace + `]\d{3})+)(?:,(\d+))?` + exponent)
)

// readNumber reads the ways in which spreadsheets and accountants write numbers.
func readNumber(cell string) number {
	cell, sign := width.Narrow.String(cell), ""
	for _, minus := range [][2]string{{"-", ""}, {"−", ""}, {"(", ")"}, {"", "-"}} {
		if strings.HasPrefix(cell, minus[0]) && strings.HasSuffix(cell[len(minus[0]):], minus[1]) {
			cell, sign = cell[len(minus[0]):len(cell)-len(minus[1])], "-"
			break
		}
	}
	if sign == "" && !isCode(cell) {
		cell = strings.TrimPrefix(cell, "+")
	}
	return number{matchNumber(withPoint, sign, cell), matchNumber(withComma, sign, cell)}
}

func matchNumber(pattern *regexp.Regexp, sign, cell string) string {
	parts := pattern.FindStringSubmatch(cell)
	if parts == nil || parts[1]+parts[2] == "" {
		return ""
	}
	whole := strings.Map(func(r rune) rune {
		if r < '0' || r > '9' {
			return -1
		}
		return r
	}, parts[1])
	switch {
	case len(whole) > maxDigits, parts[2] == "" && parts[3] != "" && !strings.ContainsAny(parts[3], "+-"):
		return ""
	case parts[2] == "":
		return sign + whole + parts[3]
	case whole == "":
		whole = "0"
	}
	return sign + whole + "." + parts[2] + parts[3]
}

// isCode reports whether digits must stay text: a postcode with a leading zero, a phone number, or an
// identifier too long to be exact.
func isCode(cell string) bool {
	if digits, ok := strings.CutPrefix(cell, "+"); ok {
		return len(digits) >= 8 && countDigits(digits) == len(digits)
	}
	return len(cell) > 1 && countDigits(cell) == len(cell) && (cell[0] == '0' || len(cell) > maxDigits)
}
