package ingest

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/lucandra/lucandra/schema"
)

// bookmark is the document that every kind of bookmark file gives.
type bookmark struct {
	URL         string   `json:"url"`
	Title       string   `json:"title,omitempty"`
	Tags        []string `json:"tags,omitempty"`
	Folder      []string `json:"folder,omitempty"` // paths such as "Dev/Go"
	Added       string   `json:"added,omitempty"`
	Description string   `json:"description,omitempty"`

	line int
}

var bookmarkColumns = []string{"url", "title", "tags", "folder", "added", "description"}

// isBookmarkTable reports whether a table's named columns are those of bookmarks and no others.
func isBookmarkTable(names []string, named int) bool {
	if named > 0 && named < len(names) {
		return false
	}
	return slices.Contains(names, "url") && slices.Contains(names, "title") &&
		!slices.ContainsFunc(names, func(name string) bool { return !slices.Contains(bookmarkColumns, name) })
}

// shelf merges the bookmarks that share a URL, in all the inputs of a Reader. They are held until an
// input ends or the shelf is full. After that only their tags and folders are kept, for a later
// duplicate to take over when it replaces them.
type shelf struct {
	held     []*bookmark
	heldSize int
	byURL    map[[16]byte]*bookmark
}

const shelfSize = 16 << 20

func (in *input) addBookmark(b bookmark) error {
	if b.URL = strings.TrimSpace(b.URL); b.URL == "" {
		return in.bad(b.line, errors.New("the bookmark has no URL"))
	}
	s := &in.shelf
	if s.byURL == nil {
		s.byURL = map[[16]byte]*bookmark{}
	}
	sum := sha256.Sum256([]byte(b.URL))
	merged := s.byURL[[16]byte(sum[:16])]
	if merged == nil {
		merged = &bookmark{}
		s.byURL[[16]byte(sum[:16])] = merged
	}
	if merged.URL == "" {
		s.held = append(s.held, merged)
	}
	*merged = bookmark{
		URL: b.URL, line: b.line,
		Title:       cmp.Or(b.Title, merged.Title),
		Description: cmp.Or(b.Description, merged.Description),
		Added:       cmp.Or(min(merged.Added, b.Added), merged.Added, b.Added),
		Tags:        union(merged.Tags, b.Tags),
		Folder:      union(merged.Folder, b.Folder),
	}
	if s.heldSize += 200 + len(b.URL) + len(b.Title) + len(b.Description); s.heldSize > shelfSize {
		return in.releaseBookmarks()
	}
	return nil
}

// union copies what it adds, so that a tag does not keep the whole row that it was cut from.
func union(list, more []string) []string {
	if len(more) == 0 {
		return list
	}
	present := make(map[string]bool, len(list)+len(more))
	for _, item := range list {
		present[item] = true
	}
	for _, item := range more {
		if !present[item] {
			list, present[item] = append(list, strings.Clone(item)), true
		}
	}
	return list
}

func (in *input) releaseBookmarks() error {
	defer in.shelf.clearHeld()
	for _, b := range in.shelf.held {
		source, err := in.marshal(b)
		if err == nil {
			err = in.keyed(b.URL, source, b.line)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (s *shelf) clearHeld() {
	for _, b := range s.held {
		*b = bookmark{Tags: b.Tags, Folder: b.Folder}
	}
	s.held, s.heldSize = nil, 0
}

// splitTags splits at commas if there are any, and otherwise at spaces if asked to.
func splitTags(text string, atSpaces bool) (tags []string) {
	if strings.HasPrefix(text, "[") && json.Unmarshal([]byte(text), &tags) == nil {
		return tags
	}
	if atSpaces && !strings.Contains(text, ",") {
		return strings.Fields(text)
	}
	tags = nil
	for tag := range strings.SplitSeq(text, ",") {
		if tag = strings.TrimSpace(tag); tag != "" {
			tags = append(tags, tag)
		}
	}
	return tags
}

func folderPath(names []string) []string {
	names = slices.DeleteFunc(slices.Clone(names), func(name string) bool { return name == "" })
	if len(names) == 0 {
		return nil
	}
	return []string{strings.Join(names, "/")}
}

// addedDate reads the time of a bookmark, which exports give in seconds, milliseconds or microseconds
// since 1970, or in microseconds since 1601. For any time since the web began, the size tells which.
func addedDate(text string) string {
	const microsFrom1601To1970 = 11644473600e6
	n, err := strconv.ParseInt(text, 10, 64)
	var t time.Time
	switch {
	case err != nil:
		var ok bool
		if t, _, ok = schema.ParseDate(text); !ok {
			t, _ = time.Parse("02/Jan/2006:15:04:05 -0700", text)
		}
	case n <= 0:
	case n < 1e11:
		t = time.Unix(n, 0)
	case n < 1e14:
		t = time.UnixMilli(n)
	case n < microsFrom1601To1970:
		t = time.UnixMicro(n)
	default:
		t = time.UnixMicro(n - microsFrom1601To1970)
	}
	if t.IsZero() || t.Year() > 9999 {
		return ""
	}
	return t.UTC().Format(time.RFC3339)
}
