package local

import (
	"os"
	"sync/atomic"
	"time"

	"github.com/edsrzf/mmap-go"
	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/lucandra/lucandra/store"
)

const (
	maxMappings = 1024
	// A mapping keeps a deleted file's space in use, so new mappings prompt a look for such files.
	pruneEvery = time.Minute
	// The pages that are read stay in the process until they are unmapped, and rows are copied anyway.
	unmapEvery = 32 << 20
)

type objectName struct {
	index string
	id    store.ObjectID
}

// mapping is a file in memory. It is unmapped once neither the table nor a read refers to it.
type mapping struct {
	data       mmap.MMap // nil if the file is absent or empty
	path       string
	info       os.FileInfo
	references atomic.Int32
}

// retain fails if the mapping has already been released for the last time.
func (m *mapping) retain() bool {
	for {
		if count := m.references.Load(); count == 0 || m.references.CompareAndSwap(count, count+1) {
			return count != 0
		}
	}
}

func (m *mapping) release() {
	if m.references.Add(-1) == 0 && m.data != nil {
		_ = m.data.Unmap()
	}
}

// mappings keeps the most recently read files mapped.
type mappings struct {
	table  *lru.Cache[objectName, *mapping]
	pruned atomic.Int64 // Unix time
	read   atomic.Int64 // bytes
}

func newMappings() *mappings {
	table, _ := lru.NewWithEvict(maxMappings, func(_ objectName, m *mapping) { m.release() }) // The size is valid.
	return &mappings{table: table}
}

// acquire returns an object's mapping for the caller to release, or nil if it has none.
func (t *mappings) acquire(name objectName, verify bool) *mapping {
	m, ok := t.table.Get(name)
	if ok && verify && !unchanged(m.path, m.info) {
		t.forget(name)
		return nil
	}
	if !ok || !m.retain() {
		return nil
	}
	return m
}

// open maps a file for the caller to release. An absent file gives an empty mapping.
func (t *mappings) open(name objectName, path string) (*mapping, error) {
	t.prune()
	m := &mapping{path: path}
	m.references.Store(1)
	file, err := os.Open(path)
	if err != nil {
		return m, ignoreAbsent(err)
	}
	defer file.Close()
	if m.info, err = file.Stat(); err != nil || m.info.Size() == 0 {
		return m, err
	}
	if m.data, err = mmap.MapRegion(file, int(m.info.Size()), mmap.RDONLY, 0, 0); err != nil {
		return nil, &os.PathError{Op: "map", Path: path, Err: err}
	}
	m.references.Add(1)
	if mapped, _ := t.table.ContainsOrAdd(name, m); mapped {
		m.release()
	}
	return m, nil
}

func (t *mappings) prune() {
	now, last := time.Now().Unix(), t.pruned.Load()
	if time.Duration(now-last)*time.Second < pruneEvery || !t.pruned.CompareAndSwap(last, now) {
		return
	}
	for _, name := range t.table.Keys() {
		if m, ok := t.table.Peek(name); ok && !unchanged(m.path, m.info) {
			t.forget(name)
		}
	}
}

// count notes bytes that were read, and now and then starts afresh.
func (t *mappings) count(bytes int) {
	if total := t.read.Add(int64(bytes)); total%unmapEvery < int64(bytes) {
		t.clear()
	}
}

func (t *mappings) forget(name objectName) { t.table.Remove(name) }

func (t *mappings) clear() { t.table.Purge() }
