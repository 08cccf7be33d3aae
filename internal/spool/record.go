package spool

import (
	"bufio"
	"encoding/binary"
	"errors"
	"io"
	"time"
)

// A record is its numbers, which start with the sizes of its texts, and then those texts.
const (
	keySize = iota
	idSize
	originSize
	fileSize
	sourceSize
	line
	version
	expires
	numbers
)

func appendRecord(dst []byte, r Record) []byte {
	header := [numbers]int64{
		keySize: int64(len(r.Key)), idSize: int64(len(r.ID)), originSize: int64(len(r.Origin)),
		fileSize: int64(len(r.Place.File)), sourceSize: int64(len(r.Source)),
		line: int64(r.Place.Line), version: r.Version,
	}
	if !r.Expires.IsZero() {
		header[expires] = r.Expires.UnixMilli()
	}
	for _, n := range header {
		dst = binary.AppendVarint(dst, n)
	}
	for _, text := range [...]string{r.Key, r.ID, r.Origin, r.Place.File} {
		dst = append(dst, text...)
	}
	return append(dst, r.Source...)
}

// readRecord returns false at the end of the input.
func readRecord(in *bufio.Reader, r *Record) (more bool, err error) {
	var header [numbers]int64
	for i := range header {
		if header[i], err = binary.ReadVarint(in); i == 0 && errors.Is(err, io.EOF) {
			return false, nil
		} else if err != nil {
			return false, err
		}
	}
	data := make([]byte, header[keySize]+header[idSize]+header[originSize]+header[fileSize]+header[sourceSize])
	if _, err := io.ReadFull(in, data); err != nil {
		return false, err
	}
	*r = Record{}
	for i, text := range [...]*string{keySize: &r.Key, idSize: &r.ID, originSize: &r.Origin, fileSize: &r.Place.File} {
		*text, data = string(data[:header[i]]), data[header[i]:]
	}
	r.Source, r.Place.Line, r.Version = data, int(header[line]), header[version]
	if header[expires] != 0 {
		r.Expires = time.UnixMilli(header[expires]).UTC()
	}
	return true, nil
}
