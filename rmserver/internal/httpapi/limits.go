package httpapi

import (
	"io"
	"net/http"
	"time"
)

// The limits of one request. The guide to limits states them, and a test checks that it does.
const (
	maxBodyBytes   = 16 << 20
	maxHeaderBytes = 1 << 20
	maxNesting     = 64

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
		Handler: withWriteDeadline(handler, replyTimeout), MaxHeaderBytes: maxHeaderBytes,
		ReadHeaderTimeout: headerTimeout, ReadTimeout: requestTimeout, IdleTimeout: idleTimeout,
	}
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
