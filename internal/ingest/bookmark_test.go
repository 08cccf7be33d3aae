package ingest

import (
	"fmt"
	"html"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/lucandra/lucandra/internal/testenv"
	"github.com/lucandra/lucandra/schema"
)

const netscapeFile = `<!DOCTYPE NETSCAPE-Bookmark-file-1>
<TITLE>Bookmarks</TITLE>
<DL><p>
  <DT><H3>R&amp;D</H3>
  <DD>About the folder
  <DL><p>
    <DT><H3>Go</H3>
    <DL><p>
      <DT><A HREF="http://a.org/?x=1&amp;y=2&copy=3" ADD_DATE="1600000000" TAGS="go,two words">Tom &amp; &lt;b&gt;</A>
      <DD>See <a href="http://inner.org">this</a>
too
    </DL><p>
  </DL><p>
  <DT><A HREF="http://b.org" ADD_DATE="1500000000000000" TAGS="one tag"></A>
  <DT><H3>Later</H3>
  <DL><p><DT><A HREF="http://a.org/?x=1&y=2&copy=3" ADD_DATE="1700000000" TAGS="read,go"></A></DL>
</DL>`

const chrome = `{"checksum": "0a", "roots": {"bookmark_bar": {"children": [{"children": [
  {"date_added": "13244473600000000", "id": "5", "name": "A", "type": "url", "url": "http://a.org"}],
  "name": "Dev", "type": "folder"}], "name": "Bookmarks bar", "type": "folder"}, "sync_transaction_version": "1"}, "version": 1}`

const firefox = `{"guid":"root________","title":"","id":1,"type":"text/x-moz-place-container","root":"placesRoot","children":[
  {"title":"toolbar","root":"toolbarFolder","children":[{"type":"text/x-moz-place-separator"},
  {"title":"A","dateAdded":1600000000000000,"tags":"x,y z","uri":"http://a.org","annos":[{"name":"bookmarkProperties/description","value":"D"}]}]}]}`

func TestBookmarks(t *testing.T) {
	check(t, "f", []example{
		{"HTML", Options{}, netscapeFile, []string{
			`http://a.org/?x=1&y=2&copy=3 {"url":"http://a.org/?x=1&y=2&copy=3","title":"Tom & <b>","tags":["go","two words","read"],` +
				`"folder":["R&D/Go","Later"],"added":"2020-09-13T12:26:40Z","description":"See this\ntoo"}`,
			`http://b.org {"url":"http://b.org","tags":["one tag"],"added":"2017-07-14T02:40:00Z"}`}},
		{"declared charset", Options{}, "<!DOCTYPE NETSCAPE-Bookmark-file-1><META HTTP-EQUIV=\"Content-Type\" CONTENT=\"text/html; charset=koi8-r\"><DT><A HREF=u>\xcb\xcf\xd4</A>",
			[]string{`u {"url":"u","title":"кот"}`}},
		{"Pocket", Options{}, `<!DOCTYPE html><ul><li><a href="u" time_added="1600000000" tags="a">T</a></li><li><a href="v" time_added="0">V</a>`,
			[]string{`u {"url":"u","title":"T","tags":["a"],"added":"2020-09-13T12:26:40Z"}`, `v {"url":"v","title":"V"}`}},
		{"bookmarklet", Options{Format: "bookmarks"}, `<DT><A HREF="javascript:` + strings.Repeat("é", 900) + `">B</A>`, []string{`javascript:éé…#… {"url":"javascript:…"title":"B"}`}},
		{"Chrome", Options{}, chrome, []string{`http://a.org {"url":"http://a.org","title":"A","folder":["Bookmarks bar/Dev"],"added":"2020-09-13T12:26:40Z"}`}},
		{"Firefox", Options{}, firefox, []string{
			`http://a.org {"url":"http://a.org","title":"A","tags":["x","y z"],"folder":["Bookmarks Toolbar"],"added":"2020-09-13T12:26:40Z","description":"D"}`}},
		{"TSV", Options{}, "http://a.org\t1984\tx y\nhttp://b.org\tB, \"b\"\nhttp://a.org\t1984\ty z\n", []string{
			`http://a.org {"url":"http://a.org","title":"1984","tags":["x","y","z"]}`, `http://b.org {"url":"http://b.org","title":"B, \"b\""}`}},
		{"TSV with a title", Options{}, "My links\n\nhttp://a.org\tA\tx\nhttp://b.org\tB\ty\n", []string{"http://a.org …", "http://b.org …"}},
		{"table with a header", Options{}, "Title,URL,Tags,Added\nA,http://a.org,x y,25/03/2024\n", []string{
			`http://a.org {"url":"http://a.org","title":"A","tags":["x","y"],"added":"2024-03-25"}`}},
	})
}

func TestDuplicateBookmarksMergeAcrossFiles(t *testing.T) {
	r := NewReader(Options{})
	for tags, i := []string{"x", "y"}, 0; i < len(tags); i++ {
		got := transcript(r.Stream(t.Context(), "f", strings.NewReader("http://a.org\tA\t"+tags[i])))
		expect(t, got, fmt.Sprintf(`http://a.org …"tags":["%s"]}`, strings.Join(tags[:i+1], `","`)))
	}
}

func TestExportedBookmarkFiles(t *testing.T) {
	paths, _ := filepath.Glob(filepath.Join(testenv.Data(t, "bookmarks-netscape"), "*.htm"))
	if len(paths) == 0 {
		t.Fatal("no files")
	}
	entry := regexp.MustCompile(`(?i)<dt><a href="([^"]*)"`)
	for _, path := range paths {
		content, _ := os.ReadFile(path)
		got, want := map[string]bool{}, map[string]bool{}
		for _, match := range entry.FindAllSubmatch(content, -1) {
			want[html.UnescapeString(string(match[1]))] = true
		}
		for doc, err := range NewReader(Options{}).File(t.Context(), path) {
			_, titled := schema.Member(doc.Source, "title")
			_, dated := schema.Member(doc.Source, "added")
			if err != nil || got[doc.ID] || !titled || !dated && !strings.Contains(path, "safari") {
				t.Errorf("%s: %s, %v", path, doc.Source, err)
			}
			got[doc.ID] = true
		}
		if !maps.Equal(got, want) {
			t.Errorf("%s: got %v, want %v", path, got, want)
		}
	}
}

func TestOriginalBookmarks(t *testing.T) {
	lines := transcript(NewReader(Options{}).File(t.Context(), filepath.Join(testenv.Data(t, "lucandra-bookmarks"), "bookmarks.tsv")))
	if len(lines) != 100 {
		t.Fatalf("%d documents", len(lines))
	}
	for _, line := range lines {
		expect(t, []string{line}, `http…{"url":"http…","title":"…`)
	}
	expect(t, lines[:1], `http://getinco.com/ {"url":"http://getinco.com/","title":"Inco","tags":["iPhone","sysadmin"]}`)
}
