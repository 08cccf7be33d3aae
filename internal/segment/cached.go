package segment

import (
	"github.com/lucandra/lucandra/internal/cache"
	"github.com/lucandra/lucandra/store"
)

// piece is a kind of cache entry. None is keyed by a query, or by terms that a query chose.
type piece uint8

const (
	rowPiece piece = iota
	directoryPiece
	documentsPiece
	recordPiece
	attributePiece
	termPiece
	offsetsPiece
	pagePiece
	lexiconPiece
	lengthsPiece
	layoutPiece
	columnPiece
	orderPiece
	derivedPiece
	levelsPiece
)

const pieceShift = 56

func pieceKey(object store.ObjectID, p piece, field, number int) cache.Key {
	return cache.Key{Object: object, Slot: uint64(p)<<pieceShift | uint64(field)<<32 | uint64(number)}
}

func (id rowID) key() cache.Key { return pieceKey(id.object, rowPiece, 0, int(id.row)) }

func (fd *Field) key(p piece, number int) cache.Key { return pieceKey(fd.object, p, fd.number, number) }

func lookup[T any](f *Fetch, key cache.Key) (value T, ok bool) {
	found, ok := f.source.Cache.Get(key)
	if !ok {
		return value, false
	}
	f.Cost.CacheHits++
	return found.(T), true
}

func (f *Fetch) has(key cache.Key) bool {
	_, ok := f.source.Cache.Get(key)
	return ok
}

// cached returns the cached value of a key, or builds it and keeps it.
func cached[T any](f *Fetch, key cache.Key, build func() (T, int64, error)) (T, error) {
	if value, ok := lookup[T](f, key); ok {
		return value, nil
	}
	value, size, err := build()
	if err == nil {
		f.source.Cache.Put(key, value, size)
	}
	return value, err
}

// noCache keeps nothing, for reads that must come from the store.
var noCache = cache.New(0)
