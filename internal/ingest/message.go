package ingest

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/emersion/go-message"
	_ "github.com/emersion/go-message/charset" // teaches package message the character sets
	"github.com/emersion/go-message/mail"

	"github.com/lucandra/lucandra/schema"
)

// letter is the document that a mail gives.
type letter struct {
	From    string   `json:"from,omitempty"`
	To      []string `json:"to,omitempty"`
	Cc      []string `json:"cc,omitempty"`
	Subject string   `json:"subject,omitempty"`
	Date    string   `json:"date,omitempty"`
	Body    string   `json:"body,omitempty"`

	id string
}

// maxPartDepth bounds the nesting of a mail's parts.
const maxPartDepth = 32

func (in *input) readMessage(source io.Reader) (letter, error) {
	entity, err := message.Read(source)
	if entity == nil {
		return letter{}, fmt.Errorf("this is not a mail: %.200q", err.Error())
	}
	for _, key := range []string{"From", "To", "Cc", "Subject", "Message-Id"} {
		if raw := entity.Header.Get(key); !utf8.ValidString(raw) {
			text, err := in.undeclared([]byte(raw))
			if err != nil {
				return letter{}, err
			}
			entity.Header.Set(key, text)
		}
	}
	header := mail.Header{Header: entity.Header}
	l := letter{
		From: strings.Join(addresses(header, "From"), ", "),
		To:   addresses(header, "To"),
		Cc:   addresses(header, "Cc"),
		Date: header.Get("Date"),
		id:   strings.Trim(header.Get("Message-Id"), "<> \t"),
	}
	l.Subject, _ = header.Subject() // as it is written, if it cannot be decoded
	if date, err := header.Date(); err == nil && !date.IsZero() {
		l.Date = date.Format(time.RFC3339)
	}
	l.Body, _, err = in.readPart(entity, err, 0)
	return l, err
}

func addresses(header mail.Header, key string) (list []string) {
	parsed, err := header.AddressList(key)
	if err != nil || len(parsed) == 0 {
		if text, _ := header.Text(key); text != "" {
			return []string{text}
		}
	}
	for _, a := range parsed {
		if a.Name == "" {
			list = append(list, a.Address)
		} else {
			list = append(list, a.Name+" <"+a.Address+">")
		}
	}
	return list
}

// readPart returns the text of a part, without attachments, and whether it was written as plain text.
// unknown is the error that came with the part if its character set or transfer encoding is unknown.
func (in *input) readPart(part *message.Entity, unknown error, depth int) (text string, plain bool, err error) {
	mediaType, _, _ := part.Header.ContentType()
	mediaType, _, _ = strings.Cut(strings.ToLower(mediaType), ";")
	switch disposition, _, _ := part.Header.ContentDisposition(); {
	case depth > maxPartDepth:
		return "", false, fmt.Errorf("the mail's parts are nested more than %d deep", maxPartDepth)
	case part.MultipartReader() != nil:
		return in.readParts(part.MultipartReader(), mediaType == "multipart/alternative", depth+1)
	case disposition == "attachment" && depth > 0:
		return "", false, nil
	case mediaType == "message/rfc822":
		if forwarded, err := message.Read(part.Body); forwarded != nil {
			return in.readPart(forwarded, err, depth+1)
		}
		return "", false, nil
	case mediaType != "text/plain" && mediaType != "text/html" && strings.Contains(mediaType, "/"):
		return "", false, nil
	case message.IsUnknownEncoding(unknown):
		return "", false, fmt.Errorf("cannot decode the mail's text: %w", unknown)
	}
	body, err := io.ReadAll(io.LimitReader(part.Body, schema.MaxDocumentSize+1))
	switch {
	case len(body) > schema.MaxDocumentSize:
		return "", false, schema.ErrTooLarge
	case err != nil && !errors.Is(err, io.ErrUnexpectedEOF): // many mailers leave out the last boundary
		return "", false, fmt.Errorf("cannot decode the mail's text: %w", err)
	}
	if text, err = in.undeclared(body); mediaType == "text/html" {
		_, text = htmlText(text)
		return text, false, err
	}
	return strings.TrimSpace(unixLines(text)), true, err
}

// readParts joins the texts of parts, or chooses among alternatives, preferring plain text.
func (in *input) readParts(parts message.MultipartReader, alternatives bool, depth int) (_ string, plain bool, _ error) {
	var joined bytes.Buffer
	for count := 0; ; count++ {
		part, unknown := parts.NextPart()
		if part == nil {
			if count == 0 && unlessEOF(unknown) != nil {
				return "", false, fmt.Errorf("cannot find the mail's parts: %.200q", unknown.Error())
			}
			return strings.TrimSpace(joined.String()), plain, nil
		}
		if alternatives && plain {
			continue
		}
		text, isPlain, err := in.readPart(part, unknown, depth)
		if err != nil || joined.Len()+len(text) > schema.MaxDocumentSize {
			return "", false, cmp.Or(err, schema.ErrTooLarge)
		}
		if text != "" {
			if alternatives {
				joined.Reset()
			}
			joined.WriteString(text + "\n\n")
			plain = plain || isPlain
		}
	}
}

// undeclared applies --encoding to text that is not UTF-8 although the mail has not said what else it is.
func (in *input) undeclared(text []byte) (string, error) {
	_, err := charset{}.check(text)
	if err != nil && in.options.Encoding != "" {
		text, err = lookUpEncoding(in.options.Encoding).NewDecoder().Bytes(text)
	}
	return string(text), err
}

func (in *input) sendMessage(l letter, line int) error {
	source, err := in.marshal(l)
	if err != nil {
		return err
	}
	if l.id == "" && in.ids.fields == nil { // drafts and some sent mail have none
		l.id = contentID(source)
		in.summary.GeneratedIDs++
	}
	return in.keyed(l.id, source, line)
}
