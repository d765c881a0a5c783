package httpapi

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"io"
	"maps"
	"net/http"
	"slices"
	"unicode/utf8"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

// pieceBytes is how much of a file's text is encoded at a time.
const pieceBytes = 32 << 10

// replyWithFiles is 200 with JSON, for a value that has a launch's files in it.
func replyWithFiles(value any, files *api.Entries) partsReply {
	return func(w http.ResponseWriter) error {
		w.Header().Set("Content-Type", "application/json")
		return encodeWithFiles(w, value, files)
	}
}

// encodeWithFiles writes value as a line of JSON. files points into value, and is replaced.
//
// encoding/json would make four copies of each file. So it encodes the value with a random
// marker for each large file, and the file's text is written in the marker's place.
func encodeWithFiles(w io.Writer, value any, files *api.Entries) error {
	marker := rand.Text()
	var texts []string
	*files = maps.Clone(*files)
	for _, name := range slices.Sorted(maps.Keys(*files)) { // the order in which they are encoded
		if text := (*files)[name]; len(text) > pieceBytes {
			texts = append(texts, text)
			(*files)[name] = marker
		}
	}
	rest, err := marshalUnescaped(value)
	if err != nil {
		return err
	}
	for _, text := range texts {
		var before []byte
		before, rest, _ = bytes.Cut(rest, []byte(marker))
		if _, err := w.Write(before); err != nil {
			return err
		}
		if err := writeEscaped(w, text); err != nil {
			return err
		}
	}
	_, err = w.Write(append(rest, '\n'))
	return err
}

// writeEscaped writes text as a JSON string without its quotes.
func writeEscaped(w io.Writer, text string) error {
	for text != "" {
		end := min(pieceBytes, len(text))
		for end < len(text) && !utf8.RuneStart(text[end]) {
			end++
		}
		quoted, _ := marshalUnescaped(text[:end]) // no string fails
		if _, err := w.Write(quoted[1 : len(quoted)-1]); err != nil {
			return err
		}
		text = text[end:]
	}
	return nil
}

// marshalUnescaped is [json.Marshal], except that it does not spend six bytes on each <, > and &.
func marshalUnescaped(value any) ([]byte, error) {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(value)
	return bytes.TrimSuffix(text.Bytes(), []byte("\n")), err
}
