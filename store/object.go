package store

import (
	"crypto/rand"
	"encoding/binary"
	"encoding/hex"
	"fmt"
)

// ObjectID names an immutable object: 14 random bytes, then the number of parts that its rows are
// spread over. Whoever knows the id can therefore delete every row, even of an unfinished object.
type ObjectID [16]byte

const (
	partSize = 4 << 20
	// Neighbouring rows share a part, so that they can be written in one batch.
	rowsPerRun = 8
)

// NewObjectID returns a fresh id for an object of roughly this many bytes.
func NewObjectID(size int64) ObjectID {
	var id ObjectID
	_, _ = rand.Read(id[:14]) // It never fails.
	binary.BigEndian.PutUint16(id[14:], uint16(min(max(size, 0)/partSize, 1<<16-1)))
	return id
}

// Parts returns how many partitions the object may have.
func (id ObjectID) Parts() int { return int(binary.BigEndian.Uint16(id[14:])) + 1 }

// Part returns the partition that holds a row.
func (id ObjectID) Part(row uint32) int { return int(row/rowsPerRun) % id.Parts() }

func (id ObjectID) String() string { return hex.EncodeToString(id[:]) }

// ParseObjectID reverses String.
func ParseObjectID(text string) (ObjectID, error) {
	raw, err := hex.DecodeString(text)
	if err != nil || len(raw) != len(ObjectID{}) {
		return ObjectID{}, fmt.Errorf("%q is not an object id", text)
	}
	return ObjectID(raw), nil
}
