package ingest

import (
	"bytes"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base32"
	"encoding/json"
	"errors"
	"hash"
	"slices"
	"strings"

	"github.com/lucandra/lucandra/schema"
)

// ids is what one input has shown about its records' ids.
type ids struct {
	fields []string // from the options
	found  int      // the first line that had an id
	// Records without an id wait until it is clear whether others have one.
	waiting     []schema.Document
	waitingSize int
	missing     int // the first line that was given a generated id

	chain hash.Hash
	link  []byte
	text  strings.Builder // ids are cut from it, many to an allocation
	key   []byte
}

// maxWaiting is how many bytes of records without an id show that an input has no ids.
const maxWaiting = 4 << 20

var errNoID = errors.New("the record has no id, although others have; give it one, or use --id FIELD with a field that all have")

// record yields a JSON object with the id that it holds, or else a generated one.
func (in *input) record(source []byte, line int) error {
	doc := schema.Document{Source: source, Place: in.place(line)}
	switch err := in.ids.identify(&doc); {
	case err != nil:
		return in.badRecord(doc, err)
	case doc.ID == "":
		return in.withoutID(doc)
	case in.ids.found == 0:
		if err := in.firstID(line); err != nil {
			return err
		}
	}
	return in.send(doc, nil)
}

// keyed yields a JSON object whose format gives it an id, unless the options name a field for it.
func (in *input) keyed(id string, source []byte, line int) error {
	if in.ids.fields != nil {
		return in.record(source, line)
	}
	if len(id) > schema.MaxIDSize {
		id = strings.ToValidUTF8(id[:schema.MaxIDSize/2], "") + "#" + contentID([]byte(id))
	}
	return in.send(schema.Document{ID: id, Source: source, Place: in.place(line)}, nil)
}

// badRecord reports a record whose id is at fault, unless broken JSON is the real cause.
func (in *input) badRecord(doc schema.Document, err error) error {
	if !json.Valid(doc.Source) || !bytes.HasPrefix(doc.Source, []byte("{")) {
		doc.ID = "unknown"
		if _, cause := schema.NewMapper(nil).Map(&doc); cause != nil {
			err = errors.Unwrap(cause)
		}
	}
	return in.bad(doc.Place.Line, err)
}

func (in *input) firstID(line int) error {
	if in.ids.missing != 0 {
		return in.fail(in.ids.missing, "the record has no id, although the one on line %d has; "+
			"give ids to all or none, or use --id FIELD with a field that all have", line)
	}
	in.ids.found = max(line, 1)
	return in.releaseWaiting()
}

func (in *input) withoutID(doc schema.Document) error {
	switch ids := &in.ids; {
	case ids.found != 0:
		return in.badRecord(doc, errNoID)
	case ids.missing != 0:
		return in.generate(doc)
	default:
		doc.Source = slices.Clone(doc.Source)
		ids.waiting = append(ids.waiting, doc)
		if ids.waitingSize += len(doc.Source) + 100; ids.waitingSize > maxWaiting {
			return in.releaseWaiting()
		}
		return nil
	}
}

func (in *input) releaseWaiting() error {
	waiting := in.ids.waiting
	in.ids.waiting = nil
	for _, doc := range waiting {
		if in.ids.found == 0 && in.ids.missing == 0 {
			in.ids.missing = max(doc.Place.Line, 1)
		}
		if err := in.withoutID(doc); err != nil {
			return err
		}
	}
	return nil
}

var idAlphabet = base32.NewEncoding("0123456789abcdefghjkmnpqrstvwxyz").WithPadding(base32.NoPadding)

const hashedIDSize = 15 // bytes, which make 24 characters

func contentID(content []byte) string {
	sum := sha256.Sum256(content)
	return idAlphabet.EncodeToString(sum[:hashedIDSize])
}

// generate hashes a file's path and its records up to this one. Reading the file again, even after it
// has grown, gives the same ids, while equal records and other files never share one. A stream has no
// path, so its ids are new each time.
func (in *input) generate(doc schema.Document) error {
	ids := &in.ids
	if ids.chain == nil {
		if ids.chain, ids.link = sha256.New(), []byte(in.path); in.path == "" {
			ids.link = []byte(rand.Text())
		}
	}
	ids.chain.Reset()
	ids.chain.Write(ids.link)
	ids.chain.Write(doc.Source)
	ids.link = ids.chain.Sum(ids.link[:0])
	ids.key = idAlphabet.AppendEncode(ids.key[:0], ids.link[:hashedIDSize])
	doc.ID = ids.keep(ids.key)
	if !bytes.HasPrefix(doc.Source, []byte("{")) || !bytes.HasSuffix(doc.Source, []byte("}")) {
		return in.badRecord(doc, errNoID)
	}
	in.summary.GeneratedIDs++
	return in.send(doc, nil)
}

func (ids *ids) keep(id []byte) string {
	if ids.text.Cap()-ids.text.Len() < len(id) {
		ids.text.Reset()
		ids.text.Grow(max(len(id), 1024))
	}
	start := ids.text.Len()
	ids.text.Write(id)
	return ids.text.String()[start:]
}
