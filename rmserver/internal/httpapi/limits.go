package httpapi

import (
	"context"
	"io"
	"net"
	"net/http"
	"strings"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/flowcontrol"
)

// The limits of one request. The guide to limits states them, and a test checks that it does.
const (
	maxBodyBytes   = 16 << 20
	maxHeaderBytes = 1 << 20
	maxNesting     = 64
	maxValues      = 1_000_000
	maxListItems   = 100_000

	headerTimeout  = 10 * time.Second
	requestTimeout = time.Minute
	idleTimeout    = 15 * time.Minute
	// replyTimeout is for each replyChunkBytes bytes, so a reply of any size reaches a
	// slow reader, and a long poll may wait as long as it likes.
	replyTimeout    = 30 * time.Second
	replyChunkBytes = 64 << 10
)

// NewServer returns a server for handler that drops a client which stalls. Until
// then such a client holds a connection and nothing that others need.
func NewServer(handler http.Handler) *http.Server {
	return &http.Server{
		Handler: withWriteDeadline(withHeaderCharge(handler), replyTimeout), MaxHeaderBytes: maxHeaderBytes,
		ReadHeaderTimeout: headerTimeout, ReadTimeout: requestTimeout, IdleTimeout: idleTimeout,
		ConnContext: func(ctx context.Context, c net.Conn) context.Context {
			return context.WithValue(ctx, connKey{}, flowcontrol.ConnOf(c))
		},
		ConnState: func(c net.Conn, state http.ConnState) {
			if state == http.StateIdle {
				flowcontrol.ConnOf(c).EndRequest()
			}
		},
	}
}

type connKey struct{}

// ConnOf returns the connection of a request to a [NewServer]. It returns nil
// unless the server's listener is that of flow control.
func ConnOf(r *http.Request) *flowcontrol.Conn {
	conn, _ := r.Context().Value(connKey{}).(*flowcontrol.Conn)
	return conn
}

// withHeaderCharge tells flow control about how much memory each request's headers take.
func withHeaderCharge(handler http.Handler) http.Handler {
	const bytesPerField = 100 // in the map, beside its text
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		memory := len(r.Method) + len(r.Host) + len(r.RequestURI) + bytesPerField*(len(r.Trailer)+strings.Count(r.URL.RawQuery, "&"))
		for name, values := range r.Header {
			for _, value := range values {
				memory += len(name) + len(value) + bytesPerField
			}
		}
		ConnOf(r).BeginRequest(memory)
		handler.ServeHTTP(w, r)
	})
}

// withWriteDeadline gives each write to the client its own deadline.
func withWriteDeadline(handler http.Handler, timeout time.Duration) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		writer := &deadlineWriter{w, http.NewResponseController(w), timeout}
		oversize := r.ContentLength > maxBodyBytes
		if oversize {
			_ = writer.control.EnableFullDuplex()
			w.Header().Set("Connection", "close")
		}
		handler.ServeHTTP(writer, r)
		writer.extendDeadline() // for what is still buffered
		// Many clients read no reply until they have sent the whole body. Closing the
		// connection first would turn the refusal into a broken pipe.
		if oversize && r.ProtoMajor == 1 && writer.control.Flush() == nil {
			_, _ = io.CopyN(io.Discard, r.Body, 64*maxBodyBytes)
		}
	})
}

// deadlineWriter fails when the client stops reading.
type deadlineWriter struct {
	http.ResponseWriter
	control *http.ResponseController
	timeout time.Duration
}

func (w *deadlineWriter) extendDeadline() {
	_ = w.control.SetWriteDeadline(time.Now().Add(w.timeout))
}

func (w *deadlineWriter) Write(data []byte) (written int, err error) {
	for {
		w.extendDeadline()
		n, err := w.ResponseWriter.Write(data[written:min(written+replyChunkBytes, len(data))])
		written += n
		if err != nil || written == len(data) {
			return written, err
		}
	}
}

// Unwrap serves [http.ResponseController].
func (w *deadlineWriter) Unwrap() http.ResponseWriter { return w.ResponseWriter }
