package demo

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"github.com/lucandra/lucandra"
	"github.com/lucandra/lucandra/internal/preview"
	"github.com/lucandra/lucandra/schema"
)

const maxFormSize = 1 << 20

// editor is the form for one bookmark.
type editor struct {
	// ID and Revision name the bookmark as it was when the form was drawn. ID is empty for a new one.
	ID       string
	Revision int64

	URL, Title, Tags, Description string
	// Back is the search to return to.
	Back string

	Problem string
	// Other is the id of the bookmark that Problem is about, if that can be opened.
	Other string
}

func editorOf(doc lucandra.Document) editor {
	text := func(field string) string { return strings.Join(preview.Values(doc.Source, field), " ") }
	return editor{
		ID: doc.ID, Revision: doc.Revision,
		URL: text("url"), Title: text("title"), Description: text("description"),
		Tags: joinTags(preview.Values(doc.Source, "tags")),
	}
}

// CancelURL is the address of the search that the form was opened from.
func (e editor) CancelURL() string { return searchURL(e.Back, url.Values{}) }

func (s *site) showAdd(w http.ResponseWriter, _ *http.Request) {
	s.editPage.Render(w, http.StatusOK, editor{})
}

func (s *site) showEdit(w http.ResponseWriter, r *http.Request) {
	doc, err := s.ix.Get(r.Context(), r.FormValue("id"))
	if err != nil {
		s.refuse(w, editor{}, err)
		return
	}
	form := editorOf(doc)
	form.Back = r.FormValue("back")
	s.editPage.Render(w, http.StatusOK, form)
}

func (s *site) save(w http.ResponseWriter, r *http.Request) {
	r.Body = http.MaxBytesReader(w, r.Body, maxFormSize)
	if err := r.ParseForm(); err != nil {
		s.refuse(w, editor{}, badInput{fmt.Errorf("reading the form, which may hold up to 1 MiB: %w", err)})
		return
	}
	field := func(name string) string { return strings.TrimSpace(r.PostFormValue(name)) }
	form := editor{
		ID: r.PostFormValue("id"), Back: field("back"),
		URL: field("url"), Title: field("title"), Tags: field("tags"),
		Description: strings.ReplaceAll(field("description"), "\r\n", "\n"),
	}
	form.Revision, _ = strconv.ParseInt(field("revision"), 10, 64)
	if err := s.store(r.Context(), &form); err != nil {
		s.refuse(w, form, err)
		return
	}
	returnTo(w, r, form.Back, url.Values{"done": {"saved"}})
}

// store writes a form's bookmark under its URL. It overwrites neither another bookmark nor a change
// that the form has not seen.
func (s *site) store(ctx context.Context, form *editor) error {
	if form.URL == "" {
		return badInput{errors.New("a bookmark needs an address")}
	}
	put := lucandra.Op{}
	fields := bookmark{}
	var before editor
	if form.ID != "" {
		old, err := s.ix.Get(ctx, form.ID)
		if err != nil {
			form.ID = "" // saving again adds it afresh
			return err
		}
		if err := json.Unmarshal(old.Source, &fields); err != nil {
			return err
		}
		put.Document, before = old, editorOf(old)
		put.Version, put.Revision = 0, 0
		if old.Revision != form.Revision {
			form.Revision, form.Other = old.Revision, old.ID
			return conflict("this bookmark was changed elsewhere meanwhile; save again to overwrite that change")
		}
	}
	if form.URL != before.URL {
		form.URL = withScheme(form.URL)
		put.ID = form.URL
	}
	var err error
	if put.Source, err = fields.edited(before, *form); err != nil {
		return err
	}
	if err := declareTitleKey(ctx, s.ix); err != nil {
		return err
	}

	var ops []lucandra.Op
	switch form.ID {
	case put.ID:
		put.If.Revision = form.Revision
	case "":
		put.If.Absent = true
	default:
		put.If.Absent = true
		remove := lucandra.Op{Document: lucandra.Document{ID: form.ID}, Delete: true}
		remove.If.Revision = form.Revision
		ops = append(ops, remove)
	}
	if _, err = s.ix.Apply(ctx, append(ops, put)...); errors.Is(err, lucandra.ErrConflict) {
		form.Other = put.ID
		return conflict("there is already a bookmark for this address")
	}
	return err
}

func (s *site) delete(w http.ResponseWriter, r *http.Request) {
	r.Body = http.MaxBytesReader(w, r.Body, maxFormSize)
	if _, err := s.ix.Delete(r.Context(), r.PostFormValue("id")); err != nil {
		results := finder.Failed(nil, fmt.Errorf("deleting the bookmark: %w", err))
		s.listPage.Render(w, statusOf(err), listing{Results: results})
		return
	}
	returnTo(w, r, r.PostFormValue("back"), url.Values{"done": {"deleted"}})
}

// refuse shows the form again, with what the user typed and what is wrong.
func (s *site) refuse(w http.ResponseWriter, form editor, err error) {
	form.Problem = err.Error()
	if errors.Is(err, lucandra.ErrNotFound) {
		form.Problem = "that bookmark has been deleted; you can add it again here"
	}
	s.editPage.Render(w, statusOf(err), form)
}

type badInput struct{ error }

type conflict string

func (c conflict) Error() string { return string(c) }

func statusOf(err error) int {
	switch {
	case errors.Is(err, lucandra.ErrNotFound):
		return http.StatusNotFound
	case errors.As(err, new(conflict)):
		return http.StatusConflict
	case errors.As(err, new(badInput)), errors.As(err, new(*schema.DocumentError)):
		return http.StatusBadRequest
	}
	return http.StatusInternalServerError
}
