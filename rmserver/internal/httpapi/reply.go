package httpapi

import (
	"encoding/json"
	"io"
	"iter"
	"net/http"

	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/httpapi/hadoopjson"
)

// rawReply writes a reply that is not simply 200 with JSON.
type rawReply func(w http.ResponseWriter)

// partsReply is a [rawReply] that reads each part as it writes, so that the whole is never in
// memory. If it returns an error, the caller gets that in place of what was written.
type partsReply func(w http.ResponseWriter) error

// streamReply writes straight to the client, after the request's turn. It is for a file that
// needs no spooling, and must hold nothing but that file and a small buffer.
type streamReply func(w http.ResponseWriter)

type emptyReply struct{}

// jsonList is the text around the items of a list, and in place of all that if there are none.
type jsonList struct{ before, after, empty string }

// listReply writes a list as JSON, and has encode write each item.
func listReply[Item any](list jsonList, items iter.Seq2[Item, error], encode func(io.Writer, Item) error) partsReply {
	return func(w http.ResponseWriter) error {
		w.Header().Set("Content-Type", "application/json")
		separator, end := list.before, list.empty
		for item, err := range items {
			if err != nil {
				return err
			}
			_, _ = io.WriteString(w, separator) // if it fails, so does the next write
			if err := encode(w, item); err != nil {
				return err
			}
			separator, end = ",", list.after
		}
		_, err := io.WriteString(w, end+"\n")
		return err
	}
}

func writeJSON(w http.ResponseWriter, status int, value any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(value) // fails only if the caller has gone
}

func writeText(w http.ResponseWriter, status int, text string) {
	w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	w.WriteHeader(status)
	_, _ = w.Write([]byte(text))
}

// originOf returns the server's address as the caller reached it, for the links in a reply.
func originOf(r *http.Request) hadoopjson.Origin {
	if r.TLS != nil {
		return hadoopjson.Origin{Scheme: "https", Host: r.Host}
	}
	return hadoopjson.Origin{Scheme: "http", Host: r.Host}
}
