package httpapi

import (
	"encoding/json"
	"net/http"

	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/httpapi/hadoopjson"
)

// rawReply writes a reply that is not simply 200 with JSON.
type rawReply func(w http.ResponseWriter)

type emptyReply struct{}

func writeReply(w http.ResponseWriter, reply any) {
	w.Header().Set("X-Content-Type-Options", "nosniff")
	if write, ok := reply.(rawReply); ok {
		write(w)
		return
	}
	writeJSON(w, http.StatusOK, reply)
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
