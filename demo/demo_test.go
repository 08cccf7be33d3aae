package demo

import (
	"bytes"
	"errors"
	"html"
	"io"
	"mime/multipart"
	"net/http"
	"net/http/httptest"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/lucandra/lucandra"
)

// visit is a demo on a store of its own, and the page that was last fetched from it.
type visit struct {
	*testing.T
	ix     *lucandra.Index
	server *httptest.Server
	status int
	page   string
}

func startDemo(t *testing.T) *visit {
	db, err := lucandra.Open(t.Context(), "memory:")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { db.Close() })
	v := &visit{T: t, ix: db.Index("bookmarks")}
	if n, err := Seed(t.Context(), v.ix); err != nil || n != bytes.Count(builtIn, []byte("\n")) {
		t.Fatalf("seeded %d bookmarks: %v", n, err)
	}
	v.server = httptest.NewServer(Handler(v.ix))
	t.Cleanup(v.server.Close)
	return v
}

func (v *visit) read(response *http.Response, err error) *visit {
	v.Helper()
	if err != nil {
		v.Fatal(err)
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err != nil {
		v.Fatal(err)
	}
	v.status, v.page = response.StatusCode, regexp.MustCompile(`(?s)<(style|script)>.*?</(style|script)>`).ReplaceAllString(string(body), "")
	return v
}

func (v *visit) get(path string) *visit {
	return v.read(http.Get(v.server.URL + path)) //nolint:bodyclose // read closes it
}

func (v *visit) search(text string) *visit { return v.get("/?q=" + url.QueryEscape(text)) }

func (v *visit) post(path, contentType string, body io.Reader) *visit {
	return v.read(http.Post(v.server.URL+path, contentType, body)) //nolint:bodyclose // read closes it
}

// submit posts a form, given as names and values in turn, over the hidden fields of the last page's editor.
func (v *visit) submit(path string, fields ...string) *visit {
	form := url.Values{}
	if strings.Contains(v.page, `action="/save"`) {
		for _, input := range regexp.MustCompile(`name="(\w+)" value="([^"]*)"`).FindAllStringSubmatch(v.page, -1) {
			form.Set(input[1], html.UnescapeString(input[2]))
		}
	}
	for pair := range slices.Chunk(fields, 2) {
		form.Set(pair[0], pair[1])
	}
	return v.post(path, "application/x-www-form-urlencoded", strings.NewReader(form.Encode()))
}

func (v *visit) upload(name, content string) *visit {
	var body bytes.Buffer
	form := multipart.NewWriter(&body)
	file, _ := form.CreateFormFile("file", name)
	_, _ = io.WriteString(file, content)
	form.Close()
	return v.post("/import", form.FormDataContentType(), &body)
}

func (v *visit) want(status int, texts ...string) {
	v.Helper()
	for _, text := range texts {
		if absent, ok := strings.CutPrefix(text, "!"); strings.Contains(v.page, absent) == ok {
			v.Fatalf("want %q in:\n%s", text, v.page)
		}
	}
	if v.status != status {
		v.Fatalf("status %d, want %d:\n%s", v.status, status, v.page)
	}
}

func (v *visit) titles() []string {
	var titles []string
	for _, match := range regexp.MustCompile(`<h2 dir="auto">(.*)</h2>`).FindAllStringSubmatch(v.page, -1) {
		titles = append(titles, html.UnescapeString(regexp.MustCompile(`<.*?>`).ReplaceAllString(match[1], "")))
	}
	return titles
}

func TestSearch(t *testing.T) {
	v := startDemo(t)
	v.search("cassan").want(200, "3 results", "Apache <mark>Cassandra</mark>")
	v.search("linux kern").want(200, "4 results")
	v.search("zurich").want(200, "ETH <mark>Zürich</mark>")
	v.search("casandra").want(200, "0 results", `href="?q=cassandra"`)
	v.search("linux kernl").want(200, `href="?q=linux&#43;kernel"`)
	v.search("https://go.dev/tour/").want(200, "1 result", "A Tour of Go")
	v.get("/?q=search&tag=sql&tag=documentation").want(200, "2 results", "Remove the filter sql")
	v.get("/?page=999").want(200, "Page 21 of 21", `!rel="next"`)

	for _, text := range []string{`"full-text search"`, `title:"full-text search`} {
		for end := range text { // every state of the box on the way
			v.search(text[:end]).want(200, "!problem")
		}
	}
	for _, hint := range regexp.MustCompile(`<a href="(/\?q=[^"]+)"><code>`).FindAllStringSubmatch(v.page, -1) {
		v.get(hint[1]).want(200, "!>0 results")
	}
}

func TestPagesOfASortShowEachBookmarkOnce(t *testing.T) {
	v := startDemo(t)
	var titles []string
	for next := []string{"", "?sort=title&amp;tag=search"}; next != nil; next = regexp.MustCompile(`rel="next" href="([^"]+)"`).FindStringSubmatch(v.page) {
		titles = append(titles, v.get("/"+html.UnescapeString(next[1])).titles()...)
	}
	want := len(regexp.MustCompile(`(?m)\t[^\t\n]*\bsearch\b[^\t\n]*$`).FindAll(builtIn, -1))
	if len(titles) != want || !slices.IsSortedFunc(titles, func(a, b string) int { return strings.Compare(strings.ToLower(a), strings.ToLower(b)) }) || len(slices.Compact(titles)) != want {
		t.Errorf("want %d titles in order, got %q", want, titles)
	}
}

func TestTitlesSortWithoutCaseOrAccents(t *testing.T) {
	v := startDemo(t)
	want := []string{"aardvark", "Bee", "Émeu", "ferret", "Zebra"}
	for _, title := range slices.Backward(want) {
		v.get("/add").submit("/save", "url", "example.org/"+title, "title", title, "tags", "zoo").want(200)
	}
	if got := v.get("/?sort=title&tag=zoo").titles(); !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
	found, err := v.ix.Search(t.Context(), "ferret", lucandra.Highlight())
	if err != nil || len(found.Hits) != 1 || found.Hits[0].Highlights[titleKey] != nil {
		t.Errorf("a word was looked for in the sort key: %+v, %v", found, err)
	}
}

func TestAddEditDelete(t *testing.T) {
	v := startDemo(t)
	v.submit("/save", "url", "example.org/a", "title", "Quokka facts", "tags", "small animals, zoo").want(200, "Bookmark saved")
	for _, path := range []string{"/", "/?sort=date", "/?q=quok", "/?tag=small+animals"} {
		if got := v.get(path).titles()[0]; got != "Quokka facts" {
			t.Errorf("%s starts with %q", path, got)
		}
	}
	v.submit("/save", "url", "https://go.dev/", "title", "Mine").want(409, "already a bookmark", `value="Mine"`)
	v.get("/add").submit("/save", "title", "No address").want(400, "needs an address")
	v.get("/add").submit("/save", "url", strings.Repeat("a", 2000)).want(400, "Not saved")

	const edit = "/edit?id=https://example.org/a&back=%3Fq%3Dquokka"
	v.get(edit).submit("/save", "url", "https://go.dev/").want(409, "already a bookmark")
	stale := *v.get(edit)
	v.get(edit).submit("/save", "title", "Quokka news").want(200, "1 result", "<mark>Quokka</mark> news", ">small animals<")
	stale.submit("/save", "title", "Quokka gossip").want(409, "changed elsewhere")
	stale.submit("/save", "url", "example.org/b").want(200, "1 result", "gossip", "https://example.org/b", "!example.org/a")
	v.get(edit).want(404, "has been deleted")

	v.submit("/delete", "id", "https://example.org/b", "back", "//elsewhere.example/?q=quokka").want(200, "Bookmark deleted", "0 results")
}

func TestAnEditKeepsFieldsThatTheFormLacks(t *testing.T) {
	v := startDemo(t)
	const before = `{"added":"2001-02-03","stars":9007199254740993,"tags":["a, b"],"title":"Old","url":"https://example.org/"}`
	if err := v.ix.Put(t.Context(), "own-id", before); err != nil {
		t.Fatal(err)
	}
	v.get("/edit?id=own-id").submit("/save", "title", "New").want(200)
	if doc, err := v.ix.Get(t.Context(), "own-id"); err != nil || string(doc.Source) != strings.Replace(before, `"Old"`, `"New","title_sort":"new"`, 1) {
		t.Errorf("got %s, %v", doc.Source, err)
	}
}

func TestAnIndexOfOtherDocumentsIsLeftAloneAndShown(t *testing.T) {
	v := startDemo(t)
	if err := errors.Join(v.ix.Drop(t.Context()), v.ix.Put(t.Context(), "n1", `{"title": 7, "text": "a note"}`)); err != nil {
		t.Fatal(err)
	}
	if n, err := Seed(t.Context(), v.ix); n != 0 || err != nil {
		t.Errorf("seeded %d bookmarks: %v", n, err)
	}
	for _, path := range []string{"/", "/?q=not", "/?sort=date", "/?sort=title"} {
		v.get(path).want(200, "1 result")
	}
}

const export = `<!DOCTYPE NETSCAPE-Bookmark-file-1>
<DL><p>
<DT><A HREF="https://example.org/wombat" ADD_DATE="1000000000" TAGS="zoo">Wombats &amp; burrows</A>
<DD>Why they dig
<DT><A HREF="https://go.dev/">Overwritten</A>
</DL>`

func TestImport(t *testing.T) {
	v := startDemo(t)
	v.upload("bookmarks.html", export).want(200, "imported: 1.", "as they were: 1.")
	v.search("dig").want(200, "Wombats &amp; burrows", "Why they <mark>dig</mark>", "9 Sep 2001")
	v.search("overwritten").want(200, "0 results")

	v.upload("people.csv", "name,age\nAda,36\n").want(400, "not a bookmark")
	v.upload("half.jsonl", `{"url": "https://example.org/numbat"}`+"\n{broken\n").want(400, "half.jsonl:2")
	v.search("numbat").want(200, "0 results")
	v.upload("empty.html", "").want(400)
	v.upload("", "").want(400, "choose a file")
}

func TestRefusesOtherSites(t *testing.T) {
	v := startDemo(t)
	for _, change := range []func(*http.Request){
		func(r *http.Request) { r.Host = "rebound.example" },
		func(r *http.Request) { r.Header.Set("Sec-Fetch-Site", "cross-site") },
	} {
		request := httptest.NewRequest(http.MethodPost, "http://localhost/delete", strings.NewReader("id=https://go.dev/"))
		request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
		change(request)
		answer := httptest.NewRecorder()
		Handler(v.ix).ServeHTTP(answer, request)
		if _, err := v.ix.Get(t.Context(), "https://go.dev/"); answer.Code != http.StatusForbidden || err != nil {
			t.Errorf("status %d, and the bookmark: %v", answer.Code, err)
		}
	}
}
