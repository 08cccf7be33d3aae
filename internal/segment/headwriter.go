package segment

import (
	"encoding/binary"

	"github.com/lucandra/lucandra/internal/bm25"
	"github.com/lucandra/lucandra/internal/kernel"
)

// headWriter picks the heads of one field.
type headWriter struct {
	table         *levelTable
	norms, levels []uint8
	best          Postings
}

// start begins a field whose documents have these lengths.
func (w *headWriter) start(lengths []uint32) {
	w.norms = resize(w.norms, len(lengths))
	bm25.Norms(w.norms, lengths)
	var tokens, docs int64
	for _, length := range lengths {
		tokens, docs = tokens+int64(length), docs+int64(min(length, 1))
	}
	w.table = newLevelTable(float32(float64(max(tokens, 1)) / float64(max(docs, 1))))
}

func (w *headWriter) appendHead(dst []byte, p *Postings) []byte {
	var counts [256]int32
	var most [256]uint32 // the highest frequency outside the head, by norm
	w.levels = resize(w.levels, len(p.Docs))
	levels, norms, freqs, best := w.levels, w.norms, p.Freqs[:len(p.Docs)], &w.best
	for i, doc := range p.Docs {
		level := w.table.level(newImpact(freqs[i], norms[doc]))
		levels[i] = level
		counts[level]++
	}

	// Whole levels, since one that is cut short bounds nothing, unless that makes too many.
	size, lowest := 0, len(counts)
	for size < min(max(minHead, len(levels)/headShare), maxHead/2) {
		lowest--
		size += int(counts[lowest])
	}
	ties := min(size, maxHead, len(levels)/4) - (size - int(counts[lowest]))
	best.reset()
	for i, doc := range p.Docs {
		level, norm := int(levels[i]), norms[doc]
		if level < lowest || level == lowest && ties == 0 {
			most[norm] = max(most[norm], freqs[i])
			continue
		}
		if level == lowest {
			ties--
		}
		best.Docs, best.Freqs, best.norms = append(best.Docs, doc), append(best.Freqs, freqs[i]), append(best.norms, uint32(norm))
	}
	var beaten uint32
	for norm, freq := range most {
		if freq > beaten {
			best.Freqs, best.norms, beaten = append(best.Freqs, freq), append(best.norms, uint32(norm)), freq
		}
	}

	from := len(dst)
	dst = appendChanges(appendInt(appendInt(dst, len(best.Docs)), len(best.Freqs)-len(best.Docs)), best.Docs)
	dst = kernel.AppendPacked(kernel.AppendPacked(dst, best.Freqs), best.norms)
	return binary.LittleEndian.AppendUint16(dst, uint16(len(dst)-from))
}
