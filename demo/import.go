package demo

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"github.com/lucandra/lucandra"
	"github.com/lucandra/lucandra/internal/ingest"
)

// maxImportSize limits an upload, and also the bookmarks that it unpacks to.
const maxImportSize = 64 << 20

var errTooLarge = errors.New(`the file holds more than 64 MiB; load it with "lucandra index FILE"`)

type importCounts struct{ added, present int }

func (s *site) showImport(w http.ResponseWriter, _ *http.Request) {
	s.importPage.Render(w, http.StatusOK, "")
}

func (s *site) receiveImport(w http.ResponseWriter, r *http.Request) {
	r.Body = http.MaxBytesReader(w, r.Body, maxImportSize)
	counts, err := s.importUpload(r)
	if err != nil {
		s.importPage.Render(w, statusOf(err), "Nothing was imported: "+err.Error())
		return
	}
	returnTo(w, r, "", url.Values{
		"done": {"imported"}, "added": {strconv.Itoa(counts.added)}, "present": {strconv.Itoa(counts.present)},
	})
}

func (s *site) importUpload(r *http.Request) (importCounts, error) {
	if r.ContentLength > maxImportSize {
		return importCounts{}, badInput{errTooLarge}
	}
	noFile := badInput{errors.New("choose a file first")}
	parts, err := r.MultipartReader()
	if err != nil {
		return importCounts{}, noFile
	}
	file, err := parts.NextPart()
	if err != nil || file.FileName() == "" {
		return importCounts{}, noFile
	}
	return importBookmarks(r.Context(), s.ix, file.FileName(), file)
}

// importBookmarks adds a file's bookmarks in one commit. Those that the index has keep their edits.
func importBookmarks(ctx context.Context, ix *lucandra.Index, name string, file io.Reader) (importCounts, error) {
	var counts importCounts
	ops, err := readBookmarks(ctx, name, file)
	if err != nil {
		return counts, badInput{err}
	}
	if err := declareTitleKey(ctx, ix); err != nil {
		return counts, err
	}
	outcomes, err := ix.ApplyEach(ctx, ops...)
	if err != nil {
		return counts, err
	}
	for _, outcome := range outcomes {
		if outcome.Err == nil {
			counts.added++
		} else {
			counts.present++
		}
	}
	return counts, nil
}

func readBookmarks(ctx context.Context, name string, file io.Reader) ([]lucandra.Op, error) {
	var ops []lucandra.Op
	size, now := 0, time.Now()
	for doc, err := range ingest.NewReader(ingest.Options{}).Stream(ctx, name, file) {
		if err != nil {
			return nil, err
		}
		if size += len(doc.Source); size > maxImportSize {
			return nil, errTooLarge
		}
		var fields bookmark
		if json.Unmarshal(doc.Source, &fields) != nil || fields["url"] == nil {
			return nil, fmt.Errorf("%s is not a bookmark, as it has no url; export your bookmarks as HTML and choose that file", doc.Place)
		}
		if doc.Source, err = fields.document(now); err != nil {
			return nil, err
		}
		op := lucandra.Op{Document: doc}
		op.If.Absent = true
		ops = append(ops, op)
	}
	if len(ops) == 0 {
		return nil, fmt.Errorf("%s holds no bookmarks; choose the file that a browser exports", name)
	}
	return ops, nil
}
