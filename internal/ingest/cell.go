package ingest

import (
	"regexp"
	"strings"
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
	case !strings.ContainsAny(cell, "0123456789０１２３４５６７８９"):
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
	// spacedDigits can be a number, but alone it is as likely to be a phone number.
	spacedDigits = regexp.MustCompile(`^\d+( \d+)+$`)
	// digitGroups that are no number are a list, an address or a version.
	digitGroups = regexp.MustCompile(`^\d+([.,]\d+){2,}$`)
	withUnit    = regexp.MustCompile(`^(-?\p{Sc} ?-?\d[\d.,]*|-?\d[\d.,]*( ?[%\p{Sc}]| \pL{1,3}))$`)
)
