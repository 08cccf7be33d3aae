package web

import (
	"bytes"
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"io/fs"
	"net/http"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/lucandra/lucandra/search"
)

// The stylesheet and the script go inside each page, so that a page needs one route and one request.
var (
	//go:embed assets/style.css
	stylesheet string
	//go:embed assets/script.js
	script string
	//go:embed assets/*.html
	assets embed.FS
)

// contentPolicy lets a page run only its own script and style, and load nothing from elsewhere.
var contentPolicy = fmt.Sprintf("default-src 'none'; style-src %s; script-src %s; img-src data:; connect-src 'self'; "+
	"form-action 'self'; base-uri 'none'; frame-ancestors 'none'", sourceHash(stylesheet), sourceHash(script))

func sourceHash(source string) string {
	sum := sha256.Sum256([]byte(source))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}

var functions = template.FuncMap{
	"stylesheet": func() template.CSS { return template.CSS(stylesheet) },
	"script":     func() template.JS { return template.JS(script) },
	"marked":     func(s search.Snippet) template.HTML { return template.HTML(s.HTML()) }, // HTML escapes the text
	"comma":      func(n int) string { return humanize.Comma(int64(n)) },
	"ms":         func(d time.Duration) string { return fmt.Sprintf("%.1f ms", d.Seconds()*1000) },
}

// Page is a template inside the shared layout.
type Page struct{ template *template.Template }

// NewPage joins embedded template files to the shared ones, and panics if they do not parse. They
// define "title", "header" and "main". A "main" that calls "search" with a *Results also defines
// "hit", "examples" and "nothing".
func NewPage(files fs.FS, names ...string) Page {
	shared := template.Must(template.New("layout.html").Funcs(functions).ParseFS(assets, "assets/layout.html", "assets/search.html"))
	return Page{template.Must(shared.ParseFS(files, names...))}
}

// Render writes the page with its security headers.
func (p Page) Render(w http.ResponseWriter, status int, data any) {
	var body bytes.Buffer
	if err := p.template.Execute(&body, data); err != nil {
		http.Error(w, "drawing the page: "+err.Error(), http.StatusInternalServerError)
		return
	}
	header := w.Header()
	header.Set("Content-Type", "text/html; charset=utf-8")
	header.Set("Content-Security-Policy", contentPolicy)
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("Referrer-Policy", "same-origin") // a followed link does not learn the search
	header.Set("Cache-Control", "no-store")
	w.WriteHeader(status)
	_, _ = w.Write(body.Bytes()) // the browser has left if this fails
}
