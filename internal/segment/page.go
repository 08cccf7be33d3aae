package segment

import (
	"slices"
	"sort"
	"sync/atomic"

	"github.com/lucandra/lucandra/internal/cache"
	"github.com/lucandra/lucandra/internal/kernel"
)

const blocksPerPage = 16

// Page is a decoded run of a field's dictionary, for queries that look at many terms.
type Page struct {
	// Ord is the ordinal of the first term.
	Ord int
	// DocFreqs and FirstDocs have each term's number of documents, and the first of them.
	DocFreqs, FirstDocs []uint32

	text string
	// These have one more element, for the end. Postings and positions count from the page's first.
	starts, postings, positions []uint32
	block                       int
	key                         cache.Key
	docs                        atomic.Pointer[PageDocs]
}

// Len returns the number of terms.
func (p *Page) Len() int { return len(p.DocFreqs) }

// Term returns the i-th term.
func (p *Page) Term(i int) string { return p.text[p.starts[i]:p.starts[i+1]] }

// Prefetch starts loading where the i-th term is.
func (p *Page) Prefetch(i int) { kernel.PrefetchOne(&p.starts[i]) }

// Search returns the number of terms that sort before term.
func (p *Page) Search(term string) int {
	return sort.Search(p.Len(), func(i int) bool { return p.Term(i) >= term })
}

// Pages returns the number of pages.
func (fd *Field) Pages() int { return (len(fd.blocks) - 1 + blocksPerPage - 1) / blocksPerPage }

// PageOf returns the page in which a term is or would be.
func (fd *Field) PageOf(term string) int { return max(fd.blockOf(term), 0) / blocksPerPage }

// PageAt returns the page of the term with an ordinal.
func (fd *Field) PageAt(ord int) int {
	page, _ := slices.BinarySearch(fd.pageEnds, uint32(ord+1))
	return page
}

func (fd *Field) pageBlocks(page int) (from, to int) {
	return page * blocksPerPage, min((page+1)*blocksPerPage, len(fd.blocks)-1)
}

// WantPage adds a page to the next round trip. It returns the page if that takes no read.
func (fd *Field) WantPage(f *Fetch, page int) *Page {
	p, ok := lookup[*Page](f, fd.key(pagePiece, page))
	if !ok {
		from, to := fd.pageBlocks(page)
		f.want(&fd.streams[termsStream], span{fd.blocks[from].offsets[termsStream], fd.blocks[to].offsets[termsStream]})
	}
	return p
}

// WantPages adds a run of pages to the next round trip. If that reads little, their postings come too,
// before it is known which of them are needed.
func (fd *Field) WantPages(f *Fetch, first, last int) {
	if first > last || f.has(fd.key(pagePiece, first)) {
		return
	}
	from, _ := fd.pageBlocks(first)
	_, to := fd.pageBlocks(last)
	for page := first; page <= last; page++ {
		fd.WantPage(f, page)
	}
	if postings := (span{fd.blocks[from].offsets[postingsStream], fd.blocks[to].offsets[postingsStream]}); postings.to-postings.from <= readAhead {
		f.want(&fd.streams[postingsStream], postings)
	}
}

// Page returns one page of the dictionary.
func (fd *Field) Page(f *Fetch, page int) (*Page, error) {
	if p := fd.WantPage(f, page); p != nil {
		return p, nil
	}
	from, to := fd.pageBlocks(page)
	start := &fd.blocks[from]
	n := fd.blocks[to].ord - start.ord
	p := &Page{
		Ord: start.ord, DocFreqs: make([]uint32, 0, n), FirstDocs: make([]uint32, 0, n), block: from, key: fd.key(pagePiece, page),
		starts: make([]uint32, 1, n+1), postings: make([]uint32, 1, n+1), positions: make([]uint32, 1, n+1),
	}
	text := make([]byte, 0, 10*n)
	var r entryReader
	for block := from; block < to; block++ {
		if err := r.open(f, fd, block); err != nil {
			return nil, err
		}
		for r.next() {
			text = append(text, r.term...)
			p.starts = append(p.starts, uint32(len(text)))
			p.DocFreqs, p.FirstDocs = append(p.DocFreqs, uint32(r.docFreq)), append(p.FirstDocs, r.firstDoc)
			p.postings = append(p.postings, uint32(r.postings.to-start.offsets[postingsStream]))
			p.positions = append(p.positions, uint32(r.positions.to-start.offsets[positionsStream]))
		}
		if !r.d.done() || r.postings.to != fd.blocks[block+1].offsets[postingsStream] {
			return nil, fd.corrupt(f, termsStream)
		}
	}
	p.text = kernel.String(text)
	p.account(f)
	return p, nil
}

func (p *Page) account(f *Fetch) {
	size := 256 + len(p.text) + 24*p.Len()
	if docs := p.docs.Load(); docs != nil {
		size += 4 * (cap(docs.Docs) + cap(docs.Starts))
	}
	f.source.Cache.Put(p.key, p, int64(size))
}

// PageTerm returns the i-th term of a page as Term does, with no second look at the dictionary.
func (fd *Field) PageTerm(f *Fetch, p *Page, i int) *Term {
	key := fd.termKey(p.Term(i))
	if t, ok := lookup[*Term](f, key); ok {
		return t
	}
	start := &fd.blocks[p.block].offsets
	return newTerm(f, key, entry{
		int(p.DocFreqs[i]), p.FirstDocs[i],
		span{start[postingsStream] + int(p.postings[i]), start[postingsStream] + int(p.postings[i+1])},
		span{start[positionsStream] + int(p.positions[i]), start[positionsStream] + int(p.positions[i+1])},
	})
}

// Rank returns the number of the field's terms that sort before term.
func (fd *Field) Rank(f *Fetch, term string) (int, error) {
	if fd.Terms == 0 {
		return 0, nil
	}
	p, err := fd.Page(f, fd.PageOf(term))
	if err != nil {
		return 0, err
	}
	return p.Ord + p.Search(term), nil
}

// TermAt returns the term with an ordinal.
func (fd *Field) TermAt(f *Fetch, ord int) (string, error) {
	p, err := fd.Page(f, fd.PageAt(ord))
	if err != nil {
		return "", err
	}
	return p.Term(ord - p.Ord), nil
}

// PageDocs holds the documents of a page's terms, one term after another. It leaves out dense terms,
// whose bitmaps serve better.
type PageDocs struct {
	// Term i has Docs[Starts[i]:Starts[i+1]].
	Docs, Starts []uint32
	// Dense lists the terms that are left out.
	Dense []int
}

func (fd *Field) isDense(docFreq uint32) bool {
	return docFreq > termsPerBlock && kernel.IsDense(int(docFreq), fd.segmentDocs)
}

// eachSparseBlock yields the blocks of a page that hold more than one dense term.
func (fd *Field) eachSparseBlock(p *Page, yield func(block, from, to int) bool) {
	for block := p.block; block < min(p.block+blocksPerPage, len(fd.blocks)-1); block++ {
		from, to := fd.blocks[block].ord-p.Ord, fd.blocks[block+1].ord-p.Ord
		if (to-from > 1 || !fd.isDense(p.DocFreqs[from])) && !yield(block, from, to) {
			return
		}
	}
}

// WantPageDocs adds a page's postings to the next round trip.
func (fd *Field) WantPageDocs(f *Fetch, p *Page) {
	if p.docs.Load() == nil {
		fd.eachSparseBlock(p, func(block, _, _ int) bool {
			f.want(&fd.streams[postingsStream], fd.blockSpan(block, postingsStream))
			return true
		})
	}
}

// PageDocs returns the documents of a page's terms.
func (fd *Field) PageDocs(f *Fetch, p *Page) (*PageDocs, error) {
	if docs := p.docs.Load(); docs != nil {
		return docs, nil
	}
	fd.WantPageDocs(f, p)
	pd := &PageDocs{Starts: make([]uint32, p.Len()+1)}
	for i, docFreq := range p.DocFreqs {
		if pd.Starts[i+1] = pd.Starts[i]; !fd.isDense(docFreq) {
			pd.Starts[i+1] += docFreq
		} else {
			pd.Dense = append(pd.Dense, i)
		}
	}
	pd.Docs = make([]uint32, 0, pd.Starts[p.Len()])
	var err error
	fd.eachSparseBlock(p, func(block, from, to int) bool {
		var data []byte
		data, err = f.read(&fd.streams[postingsStream], fd.blockSpan(block, postingsStream))
		for i := from; i < to && err == nil; i++ {
			if !fd.isDense(p.DocFreqs[i]) {
				d := decoder{data: data[p.postings[i]-p.postings[from]:]}
				if pd.Docs = d.docs(pd.Docs, int(p.DocFreqs[i]), p.FirstDocs[i], fd.segmentDocs); d.bad {
					err = fd.corrupt(f, postingsStream)
				}
			}
		}
		return err == nil
	})
	if err != nil {
		return nil, err
	}
	p.docs.Store(pd)
	p.account(f)
	return pd, nil
}
