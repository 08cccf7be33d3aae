package main

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"

	"github.com/lucandra/lucandra"
)

// Each writer commits numbered batches in order. A batch adds documents, deletes those of an earlier
// batch, replaces the writer's head, and replaces a document that all writers share. The number in a
// head therefore says exactly which of that writer's documents any snapshot must hold.
const (
	indexName = "chaos"
	writers   = 8
	sharedID  = "shared"
	deleteLag = 3
)

var errViolation = errors.New("VIOLATION")

func violation(format string, args ...any) error {
	return fmt.Errorf("%w: %s", errViolation, fmt.Sprintf(format, args...))
}

// isViolation tells a broken guarantee from a call that a fault made fail.
func isViolation(err error) bool {
	return errors.Is(err, errViolation) || errors.Is(err, lucandra.ErrCorrupt)
}

type batch struct{ writer, number int }

// size makes most batches small enough to ride in the manifest, and every eighth too large.
func (b batch) size() int {
	if b.number%8 == b.writer {
		return 80
	}
	return 2 + (b.number*7+b.writer)%9
}

// victim returns the batch that this one deletes.
func (b batch) victim() (batch, bool) {
	return batch{b.writer, b.number - deleteLag}, b.number%2 == 0 && b.number > deleteLag
}

// liveAt reports whether the batch's documents exist when its writer's head has this number.
func (b batch) liveAt(head int) bool {
	deleter := batch{b.writer, b.number + deleteLag}
	_, deletes := deleter.victim()
	return b.number >= 1 && b.number <= head && (!deletes || deleter.number > head)
}

func (b batch) documents() []lucandra.Document {
	random := rand.New(rand.NewPCG(uint64(b.writer), uint64(b.number)))
	documents := make([]lucandra.Document, b.size())
	for i := range documents {
		var body strings.Builder
		for range 30 {
			fmt.Fprintf(&body, "w%x ", random.IntN(5000))
		}
		documents[i] = lucandra.Document{
			ID:     fmt.Sprintf("%d/%d/%d", b.writer, b.number, i),
			Source: fmt.Appendf(nil, `{"writer":%d,"batch":%d,"body":%q}`, b.writer, b.number, body.String()),
		}
	}
	return documents
}

func headID(writer int) string { return fmt.Sprint("head", writer) }

func (b batch) head() lucandra.Document {
	return lucandra.Document{ID: headID(b.writer), Source: fmt.Appendf(nil, `{"kind":"head","number":%d}`, b.number)}
}

// ops starts with the head.
func (b batch) ops() []lucandra.Op {
	ops := []lucandra.Op{{Document: b.head()}, {Document: lucandra.Document{ID: sharedID, Source: []byte(`{"kind":"shared"}`)}}}
	for _, document := range b.documents() {
		ops = append(ops, lucandra.Op{Document: document})
	}
	if victim, ok := b.victim(); ok {
		for _, document := range victim.documents() {
			ops = append(ops, lucandra.Op{Document: lucandra.Document{ID: document.ID}, Delete: true})
		}
	}
	return ops
}
