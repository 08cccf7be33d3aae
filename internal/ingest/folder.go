package ingest

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// readFolder reads the pages under a folder, in order of name. It passes over hidden files and folders
// and does not follow links, so that it takes in nothing that a listing of the folder would not show.
func (r *Reader) readFolder(ctx context.Context, folder string, yield yieldFunc) error {
	if format := r.options.Format; format != "" && !isPage(format) {
		return errors.New(folder + ": a folder is read for its text, Markdown and HTML; to read " + format + " files, name them")
	}
	// The separator makes the walk enter a folder that is named by a link.
	root := strings.TrimSuffix(folder, string(filepath.Separator)) + string(filepath.Separator)
	return filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		in := r.newInput(ctx, path, yield)
		switch {
		case ctx.Err() != nil:
			return ctx.Err()
		case path == root:
			return err
		case err != nil:
			return in.bad(0, withoutPath(err))
		case entry.IsDir() && strings.HasPrefix(entry.Name(), "."):
			r.summary.PassedOver++
			return fs.SkipDir
		case entry.IsDir():
			return nil
		case !mayBePage(entry):
			r.summary.PassedOver++
			return nil
		}
		return in.readEntry(entry)
	})
}

func isPage(format string) bool {
	return format == formatText || format == formatMarkdown || format == formatHTML
}

func mayBePage(entry fs.DirEntry) bool {
	ext := extension(entry.Name())
	return entry.Type().IsRegular() && !strings.HasPrefix(entry.Name(), ".") && (ext == "" || isPage(extensions[ext]))
}

// readEntry reads a file that is one document, so whatever is wrong with it is one bad record.
func (in *input) readEntry(entry fs.DirEntry) error {
	info, err := entry.Info()
	if err != nil {
		return in.bad(0, withoutPath(err))
	}
	file, err := os.Open(in.name)
	if err != nil {
		return in.bad(0, withoutPath(err))
	}
	defer file.Close()
	in.locate(info)
	in.inFolder = true
	var placed *placedError
	switch err = in.read(file); {
	case errors.Is(err, errBinary) && extension(in.name) == "":
		in.summary.PassedOver++
		return nil
	case !errors.Is(err, errStopped) && errors.As(err, &placed):
		return in.bad(placed.place.Line, placed.err)
	}
	return err
}

func withoutPath(err error) error {
	var pathError *fs.PathError
	if errors.As(err, &pathError) {
		return pathError.Err
	}
	return err
}
