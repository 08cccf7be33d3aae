package ingest

import (
	"regexp"
	"strings"
	"unicode"
)

// cellKind is what a cell of a table, or most of a column, holds.
type cellKind uint8

const (
	blankCell cellKind = iota // nothing, or a placeholder for it; such a column takes each cell as it comes
	textCell
	codeCell // digits that must stay text
	numberCell
	dateCell
	boolCell
	cellKinds
)

// longestValue is the length beyond which a cell can only be text.
const longestValue = 48

var placeholder = regexp.MustCompile(`(?i)^(|n/?a|n\.a\.|nan|null|none|nil|unknown|tbd|[-+]?inf(inity)?|[-–—?.]+|\\N|#[A-Z/0]+[!?]?)$`)

func classify(cell string) cellKind {
	cell = strings.TrimSpace(cell)
	if _, ok := plainNumber(cell); ok {
		return numberCell
	}
	switch {
	case isCode(cell):
		return codeCell
	case len(cell) > longestValue:
		return textCell
	case isBool(cell):
		return boolCell
	case len(cell) < 10 && placeholder.MatchString(cell):
		return blankCell
	case strings.IndexFunc(cell, unicode.IsDigit) < 0:
		return textCell
	case readNumber(cell).valid():
		return numberCell
	case readDate(cell, false).allows() != 0:
		return dateCell
	}
	return textCell
}

func isBool(cell string) bool {
	return strings.EqualFold(cell, "true") || strings.EqualFold(cell, "false")
}

var (
	// doubtful cells are numbers only among numbers. Alone they are phone numbers, or years as in (1984).
	doubtful = regexp.MustCompile(`^(\d+( \d+)+|\(\d+\)|\d+-)$`)
	// digitGroups that are no number are a list, an address or a version.
	digitGroups = regexp.MustCompile(`^\d+([.,]\d+){2,}$`)
	withUnit    = regexp.MustCompile(`^([-(]?)(?:(\p{Sc})\pZ?(-?\d[\d.,]*)|(\d[\d.,\pZ]*?)(\pZ?[%\p{Sc}]|\pZ\pL{1,3}))(\)?)$`)
	// serialDay is about 2000 to 2040 in a spreadsheet's count of days.
	serialDay = regexp.MustCompile(`^(3[7-9]|4\d|50)\d{3}(\.\d+)?$`)
)

// cutUnit splits a cell such as $1.50 or 12 kg. The unit is empty for any other cell.
func cutUnit(cell string) (amount, unit string) {
	parts := withUnit.FindStringSubmatch(cell)
	if parts == nil {
		return cell, ""
	}
	return parts[1] + parts[3] + parts[4] + parts[6], strings.TrimSpace(parts[2] + parts[5])
}
