package ingest

import (
	"cmp"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strings"
)

// maxBrowserFile bounds a browser's own bookmark file, which is one JSON value.
const maxBrowserFile = 256 << 20

// browserNode is a folder or bookmark of Chrome's or Firefox's JSON.
type browserNode struct {
	Children []browserNode `json:"children"`

	// Chrome
	Roots      map[string]json.RawMessage `json:"roots"`
	Name       string                     `json:"name"`
	URL        string                     `json:"url"`
	ChromeDate json.Number                `json:"date_added"`

	// Firefox
	Root        string      `json:"root"`
	Title       string      `json:"title"`
	URI         string      `json:"uri"`
	Tags        string      `json:"tags"`
	FirefoxDate json.Number `json:"dateAdded"`
	Annotations []struct {
		Name  string `json:"name"`
		Value any    `json:"value"`
	} `json:"annos"`
}

// firefoxRoots are the names that Firefox shows for folders whose titles are internal.
var firefoxRoots = map[string]string{
	"bookmarksMenuFolder":    "Bookmarks Menu",
	"toolbarFolder":          "Bookmarks Toolbar",
	"unfiledBookmarksFolder": "Other Bookmarks",
	"mobileFolder":           "Mobile Bookmarks",
}

func (in *input) readBrowserJSON() error {
	data, err := in.window.peek(maxBrowserFile + 1)
	if err != nil {
		return err
	}
	if len(data) > maxBrowserFile {
		return errors.New("a browser's JSON can have at most 256 MiB; export the bookmarks as HTML")
	}
	if below, err := in.charset.check(data); err != nil {
		return in.fail(1+below, "%w", err)
	}
	var top browserNode
	if err := json.Unmarshal(data, &top); err != nil {
		return in.fail(0, "cannot read the browser's bookmarks: %w", err)
	}
	if top.Roots == nil && top.Children == nil {
		return errors.New("this JSON is not Chrome's or Firefox's bookmark file; use --format json")
	}
	for _, name := range slices.Sorted(maps.Keys(top.Roots)) {
		// Old files also keep a version string among the roots.
		if raw := top.Roots[name]; raw[0] == '{' {
			top.Children = append(top.Children, browserNode{})
			if err := json.Unmarshal(raw, &top.Children[len(top.Children)-1]); err != nil {
				return in.fail(0, "cannot read the browser's bookmarks: %w", err)
			}
		}
	}
	return in.addBrowserNodes(top.Children, nil)
}

func (in *input) addBrowserNodes(nodes []browserNode, folders []string) error {
	if len(folders) > maxFolderDepth {
		return errDeepFolders
	}
	for _, node := range nodes {
		title := cmp.Or(firefoxRoots[node.Root], squeeze(node.Name), squeeze(node.Title))
		var err error
		if url := cmp.Or(node.URL, node.URI); url == "" {
			err = in.addBrowserNodes(node.Children, append(folders, title))
		} else {
			err = in.addBookmark(node.bookmark(url, title, folders))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (node browserNode) bookmark(url, title string, folders []string) bookmark {
	b := bookmark{
		URL: url, Title: title, Tags: splitTags(node.Tags, false), Folder: folderPath(folders),
		Added: addedDate(string(cmp.Or(node.ChromeDate, node.FirefoxDate))),
	}
	for _, a := range node.Annotations {
		if text, ok := a.Value.(string); ok && a.Name == "bookmarkProperties/description" {
			b.Description = strings.TrimSpace(text)
		}
	}
	return b
}
