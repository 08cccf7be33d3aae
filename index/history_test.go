package index

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"strconv"
	"time"

	"github.com/anishathalye/porcupine"

	"github.com/lucandra/lucandra/schema"
)

// What the simulation's clients do, and the model that their history has to fit.

// table is the value of each key, or 0. No value is written twice.
type table [simulatedKeys]int

// request is a write: it sets the keys that have a value in set, and deletes those that have -1. If
// guarded, it applies only while the key guard has the value expect.
type request struct {
	set           table
	guarded       bool
	guard, expect int
}

// reply is what a read saw, or how a write ended.
type reply struct {
	read              bool
	saw               table
	conflict, unknown bool
}

// A write of unknown outcome never returns, so it may take effect at any time or after the end.
var sequential = porcupine.Model{
	Init: func() any { return table{} },
	Step: func(before, input, output any) (bool, any) {
		state, in, out := before.(table), input.(request), output.(reply)
		switch {
		case out.read:
			return out.saw == state, state
		case in.guarded && state[in.guard] != in.expect:
			return out.conflict || out.unknown, state
		}
		for key, value := range in.set {
			if value != 0 {
				state[key] = max(value, 0)
			}
		}
		return !out.conflict, state
	},
}

// observe records a call. One that fails for certain is left out, so it must have had no effect.
func (s *simulation) observe(in request, call func(*reply) error) {
	op, out := porcupine.Operation{Input: in, Call: int64(time.Since(s.began))}, reply{}
	err := call(&out)
	op.Return = int64(time.Since(s.began))
	out.unknown, out.conflict = errors.Is(err, ErrUnknownOutcome), in.guarded && errors.Is(err, ErrConflict)
	if out.unknown {
		op.Return = math.MaxInt64
	} else if err != nil && !out.conflict {
		return
	}
	op.Output = out
	s.mu.Lock()
	defer s.mu.Unlock()
	s.history = append(s.history, op)
}

func (s *simulation) read(ctx context.Context, ix *Index) (saw table, revisions [simulatedKeys]int64) {
	s.observe(request{}, func(out *reply) error {
		_, err := ix.Read(ctx, func(r *Reader) error {
			saw, revisions = table{}, [simulatedKeys]int64{}
			for doc, err := range r.Documents(ctx) {
				if err != nil {
					return err
				}
				key, _ := strconv.Atoi(doc.ID)
				if saw[key] != 0 {
					s.fail(fmt.Errorf("key %d has two documents", key))
				}
				saw[key], _ = strconv.Atoi(valueOf(doc))
				revisions[key] = doc.Revision
			}
			return nil
		})
		*out = reply{read: true, saw: saw}
		return err
	})
	return saw, revisions
}

func (s *simulation) randomWrite(random *rand.Rand) (in request, ops []Op) {
	for range 1 + random.IntN(3) {
		key, value := random.IntN(simulatedKeys), int(s.values.Add(1))
		op := put(strconv.Itoa(key), value)
		switch roll := random.IntN(20); {
		case roll < 4:
			op, value = del(op.ID), -1
		case roll < 8:
			op.Document = padded(op.ID, value, maxInlineSegment-1000)
		case roll < 12:
			op.Document = bulky(op.ID, value)
		case roll < 13:
			op.Document = huge(op.ID, value)
		}
		in.set[key], ops = value, append(ops, op)
	}
	return in, ops
}

func (s *simulation) step(ctx context.Context, ix *Index, random *rand.Rand) {
	in, ops := s.randomWrite(random)
	clearAll := request{set: table{-1, -1, -1, -1, -1, -1}}
	apply := func(*reply) error { _, err := ix.Apply(ctx, ops...); return err }
	switch roll := random.IntN(100); {
	case roll < 25:
		s.observe(in, apply)
	case roll < 45:
		saw, revisions := s.read(ctx, ix)
		key, _ := strconv.Atoi(ops[0].ID)
		in.guarded, in.guard, in.expect = true, key, saw[key]
		ops[0].If = Condition{Absent: saw[key] == 0, Revision: revisions[key]}
		s.observe(in, apply)
	case roll < 57:
		s.observe(in, func(*reply) error { return slowLoad(ctx, ix, ops, random) })
	case roll < 59:
		s.observe(clearAll, func(*reply) error { _, err := ix.DeleteSelected(ctx, everything); return err })
	case roll < 60:
		// A drop can also fail after its swap, while it sweeps.
		s.observe(clearAll, func(*reply) error {
			if err := ix.Drop(ctx); err != nil {
				return unknownOutcome(err)
			}
			return nil
		})
	case roll < 62:
		_ = ix.Reindex(ctx, typed([]schema.Type{schema.Keyword, schema.Number, schema.Inferred}[random.IntN(3)]))
	case roll < 67:
		_ = ix.Merge(ctx)
	case roll < 75:
		_ = ix.GC(ctx)
	default:
		s.read(ctx, ix)
	}
}

func slowLoad(ctx context.Context, ix *Index, ops []Op, random *rand.Rand) error {
	w, err := ix.Writer(ctx, WriterOptions{Threads: 1, Memory: 1})
	if err != nil {
		return err
	}
	for _, op := range ops {
		// Commit returns these errors too.
		if op.Delete {
			_ = w.Delete(op.ID)
		} else {
			_ = w.Add(op.Document)
		}
		time.Sleep(time.Duration(random.Int64N(int64(simulatedGrace))))
	}
	_, err = w.Commit(ctx)
	return err
}
