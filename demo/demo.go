// Package demo is a small bookmark site on one index: search as you type, tags, editing and import.
package demo

import (
	"bytes"
	"context"
	"embed"
	"fmt"
	"net/http"
	"net/url"
	"strconv"

	"github.com/lucandra/lucandra"
	"github.com/lucandra/lucandra/internal/web"
	"github.com/lucandra/lucandra/search"
)

var (
	//go:embed bookmarks.tsv
	builtIn []byte
	//go:embed templates
	templates embed.FS
)

func newPage(name string) web.Page {
	return web.NewPage(templates, "templates/header.html", "templates/"+name)
}

// Seed loads the built-in bookmarks and returns their number. It leaves an index that exists alone,
// even an empty one, so that deleted bookmarks stay deleted.
func Seed(ctx context.Context, ix *lucandra.Index) (int, error) {
	if exists, err := ix.Exists(ctx); err != nil || exists {
		return 0, err
	}
	loaded, err := importBookmarks(ctx, ix, "bookmarks.tsv", bytes.NewReader(builtIn))
	return loaded.added, err
}

type site struct {
	ix                             *lucandra.Index
	listPage, editPage, importPage web.Page
}

// Handler serves the site. It refuses foreign Host headers and cross-site writes.
func Handler(ix *lucandra.Index) http.Handler {
	s := &site{ix, newPage("list.html"), newPage("edit.html"), newPage("import.html")}
	mux := http.NewServeMux()
	mux.HandleFunc("GET /{$}", s.list)
	mux.HandleFunc("GET /add", s.showAdd)
	mux.HandleFunc("GET /edit", s.showEdit)
	mux.HandleFunc("POST /save", s.save)
	mux.HandleFunc("POST /delete", s.delete)
	mux.HandleFunc("GET /import", s.showImport)
	mux.HandleFunc("POST /import", s.receiveImport)
	return web.Guard{}.Wrap(mux)
}

var (
	byScore = search.SortField{Field: search.ByScore, Descending: true}
	newest  = search.SortField{Field: "added", Descending: true}

	finder = web.Finder{
		Facets: []web.Facet{{Field: "tags", Parameter: "tag", Label: "Tags"}},
		Sorts: []web.Sort{
			// With no text all scores tie, and a new bookmark comes first.
			{Name: web.Relevance.Name, Label: web.Relevance.Label, Fields: []search.SortField{byScore, newest}},
			// Documents that another program wrote have no key, and come last.
			{Name: "title", Label: "Title", Fields: []search.SortField{{Field: titleKey}, {Field: "title"}}},
			{Name: "date", Label: "Newest", Fields: []search.SortField{newest}},
		},
	}
)

type listing struct {
	Done    string
	Results *web.Results
}

func (s *site) list(w http.ResponseWriter, r *http.Request) {
	parameters := r.URL.Query()
	page := listing{Done: doneMessage(parameters)}
	if snapshot, err := s.ix.Snapshot(r.Context()); err != nil {
		page.Results = finder.Failed(parameters, err)
	} else {
		page.Results = finder.Find(r.Context(), snapshot, parameters)
	}
	s.listPage.Render(w, page.Results.Status, page)
}

// searchURL adds the parameters of the search in back to others. It is always an address on this site.
func searchURL(back string, parameters url.Values) string {
	if address, err := url.Parse(back); err == nil {
		for name, values := range address.Query() {
			if !parameters.Has(name) {
				parameters[name] = values
			}
		}
	}
	return "/?" + parameters.Encode()
}

// returnTo sends the browser back to a search, with a report of what was done.
func returnTo(w http.ResponseWriter, r *http.Request, back string, report url.Values) {
	http.Redirect(w, r, searchURL(back, report), http.StatusSeeOther)
}

// doneMessage words a report. The URL holds only a code and numbers, so a link cannot put its own
// words on the page.
func doneMessage(report url.Values) string {
	switch report.Get("done") {
	case "saved":
		return "Bookmark saved."
	case "deleted":
		return "Bookmark deleted."
	case "imported":
		added, _ := strconv.Atoi(report.Get("added"))
		present, _ := strconv.Atoi(report.Get("present"))
		message := fmt.Sprintf("Bookmarks imported: %d.", added)
		if present > 0 {
			message += fmt.Sprintf(" Already here, and left as they were: %d.", present)
		}
		return message
	}
	return ""
}
