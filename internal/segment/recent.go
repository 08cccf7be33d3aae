package segment

import (
	"bytes"

	"github.com/lucandra/lucandra/store"
)

// maxRecent is the size up to which a segment is likely to be merged soon.
const maxRecent = 8 << 20

// Keeping returns a writer that leaves the rows of a small segment in the cache, so that the next commits
// and its merge do not read them back.
func (s *Source) Keeping(w store.ObjectWriter, object store.ObjectID, size int64) store.ObjectWriter {
	if size > maxRecent {
		return w
	}
	return keepingWriter{w, s, object}
}

type keepingWriter struct {
	store.ObjectWriter
	source *Source
	object store.ObjectID
}

func (w keepingWriter) Write(key store.Key, data []byte) error {
	payload := bytes.Clone(data[:len(data)-checksumSize])
	w.source.Cache.PutMinor(rowID{w.object, key.Row}.key(), payload, int64(cap(payload)))
	return w.ObjectWriter.Write(key, data)
}
