package index

import (
	"fmt"
	"slices"

	"github.com/lucandra/lucandra/internal/segment"
)

// decide plays the ops on what their ids hold, and sets their outcomes.
func (u *update) decide(before []holding, revision, now int64) (after []holding, puts []*step) {
	after = slices.Clone(before)
	for n, steps := range u.steps {
		earlier, failed := len(puts), false
		for i := range steps {
			s := &steps[i]
			if *s.outcome = (Outcome{Err: s.invalid}); s.invalid == nil && s.play(&after[s.id], revision, now) && !s.op.Delete {
				puts = append(puts, s)
			}
			failed = failed || s.outcome.Err != nil
		}
		if !failed || !u.batches[n].atomic {
			continue
		}
		puts = puts[:earlier]
		for _, s := range steps {
			if s.invalid == nil {
				after[s.id] = before[s.id]
			}
			if s.outcome.Err == nil {
				*s.outcome = Outcome{}
			}
		}
	}
	return after, puts
}

// play sets the step's outcome, and reports whether it changed the holding.
func (s *step) play(h *holding, revision, now int64) bool {
	op, outcome := s.op, s.outcome
	if outcome.Existed = h.present && h.visible(now); s.unfit != nil {
		outcome.Err = s.unfit
		return false
	}
	outcome.Err = op.If.check(op.ID, outcome.Existed, h.revision)
	outcome.Stale = outcome.Err == nil && h.outranks(op.Version)
	if outcome.Err != nil || outcome.Stale {
		if outcome.Existed {
			outcome.Revision = h.revision
		}
		return false
	}
	written := record{revision: revision, version: op.Version, expiry: segment.ExpiryOf(op.Expires)}
	switch {
	// An expired document is deleted too: by other clocks it may still be visible.
	case op.Delete && op.Version == 0 && (!h.present || h.tombstone()):
		return false
	case op.Delete:
		written.version, written.expiry = max(op.Version, h.version), -1
	}
	*h, outcome.Revision = holding{record: written, present: true, writer: s}, revision
	return true
}

func (c Condition) check(id string, exists bool, revision int64) error {
	switch {
	case c.Absent && exists:
		return fmt.Errorf("%w: document %.80q already exists", ErrConflict, id)
	case c.Revision != 0 && !exists:
		return fmt.Errorf("%w: document %.80q does not exist, and revision %d was required", ErrConflict, id, c.Revision)
	case c.Revision != 0 && revision != c.Revision:
		return fmt.Errorf("%w: document %.80q is at revision %d, not %d; read it again", ErrConflict, id, revision, c.Revision)
	case c.NotAfter != 0 && exists && revision > c.NotAfter:
		return fmt.Errorf("%w: document %.80q was written at revision %d, after %d", ErrConflict, id, revision, max(c.NotAfter, 0))
	}
	return nil
}
