package local

import (
	"bytes"
	"hash/maphash"
	"os"
	"runtime"
	"sync/atomic"

	"github.com/rogpeppe/go-internal/robustio"

	"github.com/lucandra/lucandra/store"
)

var slotSeed = maphash.MakeSeed()

// manifestCache makes reading an unchanged manifest cost one stat and no lock.
type manifestCache struct {
	slots [128]atomic.Pointer[cachedManifest]
}

type cachedManifest struct {
	store.Manifest
	path string
	info os.FileInfo
	// While the file is open no later manifest can get its inode, which times and sizes cannot rule out.
	file *os.File
}

func (c *manifestCache) slot(index string) *atomic.Pointer[cachedManifest] {
	return &c.slots[maphash.String(slotSeed, index)%uint64(len(c.slots))]
}

// current returns an index's cached manifest if its file has not been replaced.
func (c *manifestCache) current(index string) (store.Manifest, bool) {
	slot := c.slot(index)
	cached := slot.Load()
	if cached == nil || cached.Index != index {
		return store.Manifest{}, false
	}
	// The second look shows that the file was still open during the stat.
	return cached.Manifest, unchanged(cached.path, cached.info) && slot.Load() == cached
}

// load reads a manifest file and caches it, except on Windows, where an open file cannot be replaced.
func (c *manifestCache) load(path string, decode func(path string, file []byte) (store.Manifest, error)) (store.Manifest, error) {
	if runtime.GOOS == "windows" {
		content, err := robustio.ReadFile(path)
		if err != nil {
			return store.Manifest{}, err
		}
		return decode(path, content)
	}
	file, err := os.Open(path)
	if err != nil {
		return store.Manifest{}, err
	}
	cached := &cachedManifest{path: path, file: file}
	if err := cached.read(decode); err != nil {
		cached.release()
		return store.Manifest{}, err
	}
	c.slot(cached.Index).Swap(cached).release()
	return cached.Manifest, nil
}

func (m *cachedManifest) read(decode func(path string, file []byte) (store.Manifest, error)) (err error) {
	if m.info, err = m.file.Stat(); err != nil {
		return err
	}
	content := bytes.NewBuffer(make([]byte, 0, min(m.info.Size(), 2*store.MaxManifestSize)+bytes.MinRead))
	if _, err = content.ReadFrom(m.file); err != nil {
		return err
	}
	m.Manifest, err = decode(m.path, content.Bytes())
	return err
}

func (m *cachedManifest) release() {
	if m != nil {
		_ = m.file.Close()
	}
}

func (c *manifestCache) clear() {
	for i := range c.slots {
		c.slots[i].Swap(nil).release()
	}
}

// unchanged reports whether a path still leads to the file that info describes.
func unchanged(path string, info os.FileInfo) bool {
	now, err := os.Stat(path)
	return err == nil && os.SameFile(now, info) && now.Size() == info.Size() && now.ModTime().Equal(info.ModTime())
}
