package ingest

import (
	"math"
	"regexp"
	"strings"
)

var totalLabel = regexp.MustCompile(`(?i)^((grand )?totals?|sum|summe|gesamt|totale|totaal|итого|合計|合计):?$`)

func hasTotalLabel(r row) bool {
	for _, cell := range r.cells {
		if cell != "" {
			// The first byte turns away nearly every row before the pattern is needed.
			return len(cell) <= 12 && (strings.IndexByte("tTsSgG", cell[0]) >= 0 || cell[0] >= 0xd0) && totalLabel.MatchString(cell)
		}
	}
	return false
}

// isTotals reports whether a row is labelled as a total and does hold the sum of a column.
func (t *table) isTotals(r row) bool {
	if t.count < 2 || !hasTotalLabel(r) {
		return false
	}
	for i, cell := range r.cells[:min(len(r.cells), len(t.columns))] {
		trial := t.columns[i]
		trial.sum = 0
		if _, err := trial.appendValue(nil, cell, &t.conventions); err == nil && trial.sum != 0 &&
			math.Abs(trial.sum-t.columns[i].sum) < 0.01+1e-9*math.Abs(trial.sum) {
			return true
		}
	}
	return false
}
