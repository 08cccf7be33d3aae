package index

import (
	"slices"
	"time"

	"github.com/lucandra/lucandra/internal/segment"
)

const (
	// A trickle of small commits is merged eagerly, which keeps the segments few: a segment joins
	// the newer ones once it is at most trickleRatio times their size. Each commit pays for
	// trickleAllowance bytes of that work, so that bulk loads are not rewritten again and again.
	trickleRun       = 8
	trickleRatio     = 3
	trickleAllowance = 16 << 10
	trickleFloor     = 1 << 20

	// Other segments are merged tierWidth at a time, when none has over a fifth of the bytes.
	tierWidth = 10
	tierSkew  = 5

	// inlineFull is how many inline bytes make it time to merge them.
	inlineFull = maxInline / 2
	// Beyond crowded segments, any neighbours are merged. Beyond congested, writers do small merges
	// before they commit, and beyond jammed they do large ones too.
	crowded   = 48
	congested = 100
	jammed    = maxSegments - maxLoadSegments - 2*tierWidth

	lightMerge        = 16 << 20
	maxAutomaticMerge = 4 << 30

	minClaim           = 10 * time.Second
	claimedBytesPerSec = 1 << 20
)

// plan is the positions of the entries to merge, ascending. It is empty if no merge is due.
type plan []int

// planner chooses merges among the entries of a manifest that are free.
type planner struct {
	entries []entry
	free    func(*entry) bool
	// lapsed is the time up to which expired documents can be dropped.
	lapsed int64
	// limit is the most bytes that a merge may keep.
	limit int64
}

// due returns the most useful merge.
func (p planner) due() plan {
	for _, rule := range []func() plan{p.trickle, p.inline, p.tier, p.wasteful, p.crowd} {
		if chosen := rule(); len(chosen) > 0 {
			return chosen
		}
	}
	return nil
}

func (p planner) trickle() (chosen plan) {
	var newer, commits int64
	end := len(p.entries)
	for i := end - 1; i >= 0 && p.free(&p.entries[i]); i-- {
		size := p.entries[i].liveSize()
		if end-i >= trickleRun && size <= trickleRatio*newer && size+newer <= max(trickleFloor, commits*trickleAllowance) {
			if run := span(i, end); p.fits(run) {
				chosen = run
			}
		}
		newer, commits = newer+size, commits+p.entries[i].commits
	}
	return chosen
}

// inline makes room in the manifest. It is the one rule that may join segments that are not adjacent.
func (p planner) inline() (chosen plan) {
	size := 0
	for i := range p.entries {
		if e := &p.entries[i]; e.inline() && p.free(e) {
			chosen, size = append(chosen, i), size+len(e.Inline)
		}
	}
	if size <= inlineFull {
		return nil
	}
	return chosen
}

func (p planner) tier() plan {
	return p.cheapestWindow(func(window []entry, total int64) bool {
		for i := range window {
			// The large segments of one load are as large as its memory allowed, and are left so.
			oneLoad := i > 0 && window[i].revision == window[i-1].revision && window[i].Size > trickleFloor
			if window[i].liveSize()*tierSkew > total || oneLoad && total > lightMerge {
				return false
			}
		}
		return true
	})
}

// wasteful rewrites a segment of which a third is deleted or expired.
func (p planner) wasteful() plan {
	for i := range p.entries {
		e := &p.entries[i]
		waste := !e.inline() && e.deleted > e.Docs/3 || e.thirdLapsed != 0 && e.thirdLapsed <= p.lapsed
		if waste && p.free(e) && p.fits(plan{i}) {
			return plan{i}
		}
	}
	return nil
}

func (p planner) crowd() plan {
	if len(p.entries) <= crowded {
		return nil
	}
	return p.cheapestWindow(func([]entry, int64) bool { return true })
}

func (p planner) cheapestWindow(accept func(window []entry, total int64) bool) (chosen plan) {
	var least int64
	run := 0
	for i := range p.entries {
		if run++; !p.free(&p.entries[i]) {
			run = 0
		}
		if run < tierWidth {
			continue
		}
		window := span(i+1-tierWidth, i+1)
		if total := p.size(window); (chosen == nil || total < least) && p.fits(window) && accept(p.entries[window[0]:i+1], total) {
			chosen, least = window, total
		}
	}
	return chosen
}

func (p planner) size(chosen plan) (size int64) {
	for _, i := range chosen {
		size += p.entries[i].liveSize()
	}
	return size
}

// fits reports whether the entries can become one segment.
func (p planner) fits(chosen plan) bool {
	var docs, tokens int64
	for _, i := range chosen {
		docs, tokens = docs+int64(p.entries[i].Docs), tokens+p.entries[i].Tokens
	}
	return docs < segment.MaxDocs && tokens < segment.MaxTokens && p.size(chosen) <= p.limit
}

// everything returns the merges that leave the fewest segments and nothing to drop.
func (p planner) everything() []plan {
	return slices.DeleteFunc(p.partition(maxSegments), func(run plan) bool {
		only := &p.entries[run[0]]
		return len(run) == 1 && only.deleted == 0 && (only.firstHidden == 0 || only.firstHidden > p.lapsed)
	})
}

// partition cuts the entries into the fewest runs of at most width that each fit in a segment.
func (p planner) partition(width int) (runs []plan) {
	for from, to := 0, 0; from < len(p.entries); from = to {
		for to++; to < len(p.entries) && to-from < width && p.fits(span(from, to+1)); {
			to++
		}
		runs = append(runs, span(from, to))
	}
	return runs
}

func span(from, to int) plan {
	run := make(plan, to-from)
	for i := range run {
		run[i] = from + i
	}
	return run
}

// claims tells which entries some process is merging. A claim is a courtesy and not a lock: it runs
// out by itself, and one that reaches further than any merge needs comes from a wrong clock.
type claims struct{ now, horizon int64 }

func (c *Catalog) claimsOn(entries []entry) claims {
	return claims{now: c.now(), horizon: c.claimEnd(2*totalSize(entries)) + minClaim.Milliseconds()}
}

func (c claims) hold(e *entry) bool { return c.now < e.claimedUntil && e.claimedUntil <= c.horizon }

// claimEnd is when a claim made now on so many bytes runs out.
func (c *Catalog) claimEnd(size int64) int64 {
	return c.now() + minClaim.Milliseconds() + size*1000/claimedBytesPerSec
}

func (c *Catalog) planner(entries []entry, limit int64) planner {
	claims := c.claimsOn(entries)
	return planner{entries: entries, free: func(e *entry) bool { return !claims.hold(e) }, lapsed: c.lapsed(), limit: limit}
}
