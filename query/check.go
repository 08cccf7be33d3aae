package query

import (
	"errors"
	"fmt"
	"math"
	"unicode/utf8"
)

// Limits on one query.
const (
	MaxLength        = 256 << 10 // bytes in a query's text, or in one value
	MaxDepth         = 100       // queries inside one another
	MaxClauses       = 1 << 14   // clauses that are not made of others
	MaxPatterns      = 1024      // wildcards, regular expressions and fuzzy words, which each scan a field's terms
	MaxPatternLength = 1000      // characters in a wildcard, regular expression or fuzzy word
	MaxIDs           = 1 << 20   // ids in one clause
	MaxEdits         = 2
	MaxSlop          = 1 << 20
	MaxBoost         = 1e20 // the product of the boosts on one clause
)

var (
	errTooLong      = fmt.Errorf("%w: it has more than %d bytes of text", ErrLimit, MaxLength)
	errTooDeep      = fmt.Errorf("%w: it is nested more than %d deep", ErrLimit, MaxDepth)
	errTooMany      = fmt.Errorf("%w: it has more than %d clauses; split it into several searches", ErrLimit, MaxClauses)
	errManyPatterns = fmt.Errorf("%w: it has more than %d wildcards, regular expressions and fuzzy words", ErrLimit, MaxPatterns)
	errLongPattern  = fmt.Errorf("%w: a pattern or fuzzy word has more than %d characters", ErrLimit, MaxPatternLength)
	errTooManyIDs   = fmt.Errorf("%w: it has more than %d ids; split it into several searches", ErrLimit, MaxIDs)
	errSlop         = fmt.Errorf("%w: a phrase's slop is above %d", ErrLimit, MaxSlop)
	errBoost        = fmt.Errorf("%w: a clause is boosted by more than %g", ErrLimit, MaxBoost)
	errInvalidUTF8  = errors.New("the query is not valid UTF-8")
	errMissingQuery = errors.New("a clause of the query is nil")
)

// Check returns an error if a query is malformed, or one that wraps ErrLimit if it is too large.
func Check(q Query) error {
	var c checker
	return c.check(q, 1, 1)
}

type checker struct{ clauses, patterns int }

// count counts a clause that is not made of others.
func (c *checker) count(q Query) error {
	switch q.(type) {
	case Wildcard, Regexp, Fuzzy:
		if c.patterns++; c.patterns > MaxPatterns {
			return errManyPatterns
		}
	}
	if c.clauses++; c.clauses > MaxClauses {
		return errTooMany
	}
	return nil
}

func (c *checker) check(q Query, depth int, boost float64) error {
	if depth > MaxDepth {
		return errTooDeep
	}
	switch q := q.(type) {
	case Bool:
		if q.size() > 0 {
			return c.checkAll(depth+1, boost, q.Must, q.Should, q.Filter, q.MustNot)
		}
	case DisMax:
		if !(q.Tie >= 0 && q.Tie <= 1) {
			return fmt.Errorf("a tie breaker is from 0 to 1, not %v", q.Tie)
		}
		if len(q.Queries) > 0 {
			return c.checkAll(depth+1, boost, q.Queries)
		}
	case Boost:
		factor := float64(q.Factor)
		if math.IsNaN(factor) || factor < 0 {
			return fmt.Errorf("a boost is 0 or more, not %v", q.Factor)
		}
		if boost *= max(factor, 1); boost > float64(float32(MaxBoost)) {
			return errBoost
		}
		return c.check(q.Query, depth+1, boost)
	case Constant:
		return c.check(q.Query, depth+1, boost)
	}
	if err := c.count(q); err != nil {
		return err
	}
	return checkLeaf(q)
}

func (c *checker) checkAll(depth int, boost float64, lists ...[]Query) error {
	for _, list := range lists {
		for _, q := range list {
			if err := c.check(q, depth, boost); err != nil {
				return err
			}
		}
	}
	return nil
}

func checkLeaf(q Query) error {
	switch q := q.(type) {
	case Match:
		if q.Join > AllWords {
			return fmt.Errorf("a Match has the unknown Join %d", q.Join)
		}
		return checkText(q.Text)
	case Term:
		return checkText(q.Value)
	case Phrase:
		if q.Slop < 0 {
			return fmt.Errorf("a phrase's slop is 0 or more, not %d", q.Slop)
		}
		if q.Slop > MaxSlop {
			return errSlop
		}
		return checkText(q.Text)
	case Prefix:
		return checkText(q.Text)
	case Wildcard:
		return checkPattern(q.Pattern)
	case Regexp:
		return checkPattern(q.Pattern)
	case Fuzzy:
		if q.Edits < 0 || q.Edits > MaxEdits {
			return fmt.Errorf("a fuzzy word allows 0 to %d edits, not %d", MaxEdits, q.Edits)
		}
		if q.PrefixLength < 0 {
			return fmt.Errorf("a fuzzy word's prefix length is 0 or more, not %d", q.PrefixLength)
		}
		return checkPattern(q.Text)
	case Range:
		if kind := max(q.Low.Kind, q.High.Kind); kind > Exclusive {
			return fmt.Errorf("a Range has the unknown BoundKind %d", kind)
		}
		if err := checkText(q.Low.Value); err != nil {
			return err
		}
		return checkText(q.High.Value)
	case IDs:
		if len(q.Values) > MaxIDs {
			return errTooManyIDs
		}
	case All, None, Exists, Bool, DisMax:
	case nil:
		return errMissingQuery
	default:
		return fmt.Errorf("a clause is a %T; use the types of package query, by value", q)
	}
	return nil
}

func checkText(text string) error {
	if len(text) > MaxLength {
		return errTooLong
	}
	if !utf8.ValidString(text) {
		return errInvalidUTF8
	}
	return nil
}

func checkPattern(pattern string) error {
	if len(pattern) > MaxPatternLength && utf8.RuneCountInString(pattern) > MaxPatternLength {
		return errLongPattern
	}
	return checkText(pattern)
}

func (b Bool) size() int { return len(b.Must) + len(b.Should) + len(b.Filter) + len(b.MustNot) }
