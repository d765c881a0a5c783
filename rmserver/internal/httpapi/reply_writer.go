package httpapi

import (
	"cmp"
	"errors"
	"net/http"
	"strconv"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/flowcontrol"
)

// replyWriter collects a reply in a [flowcontrol.Buffer], so that a handler never waits for its reader.
//
// If the spool has no room, the reply is either refused or sent unspooled, as it is built.
// Then the handler does wait, so a reader who is too slow is dropped.
type replyWriter struct {
	client  http.ResponseWriter
	flow    *flowcontrol.Controller
	account flowcontrol.Account
	cost    flowcontrol.Cost

	began  time.Time
	status int
	buffer *flowcontrol.Buffer
	err    error

	endUnspooled func() // set once the reply is sent unspooled
	sent         int64
	waited       time.Duration // for the reader
}

// An unspooled reply may wait for its reader for unspooledGrace, and a second more for each unspooledRate bytes.
const (
	unspooledGrace = 5 * time.Second
	unspooledRate  = 1 << 20
)

// maxBackupDelay is how long a backup is built before it starts to go out. Clients wait a minute for a reply to begin.
const maxBackupDelay = 20 * time.Second

var errReaderTooSlow = errors.New("the reader is too slow for a reply that does not fit the spool")

func newReplyWriter(client http.ResponseWriter, flow *flowcontrol.Controller, account flowcontrol.Account, cost flowcontrol.Cost) *replyWriter {
	return &replyWriter{
		client: client, flow: flow, account: account, cost: cost,
		began: time.Now(), status: http.StatusOK, buffer: flow.NewReplyBuffer(account, cost),
	}
}

func (w *replyWriter) isUnspooled() bool { return w.endUnspooled != nil }

func (w *replyWriter) Header() http.Header { return w.client.Header() }

func (w *replyWriter) WriteHeader(status int) { w.status = status }

func (w *replyWriter) Write(data []byte) (written int, err error) {
	if w.err == nil && !w.isUnspooled() {
		written, err = w.buffer.Write(data)
		overdue := w.cost == flowcontrol.Backup && time.Since(w.began) > maxBackupDelay
		if err == nil && !overdue {
			return written, nil
		}
		w.err = w.beginUnspooled()
	}
	if w.err != nil {
		return written, w.err
	}
	n, err := w.writeUnspooled(data[written:])
	w.err = err
	return written + n, err
}

// beginUnspooled sends what the buffer holds, if flow control allows the rest to follow.
func (w *replyWriter) beginUnspooled() (err error) {
	w.endUnspooled, err = w.flow.AllowUnspooled(w.account)
	if err != nil {
		return err
	}
	w.client.WriteHeader(w.status)
	return w.buffer.Drain(writerFunc(w.writeUnspooled))
}

// writeUnspooled lets the reader of a backup be slow, since that can be larger than any spool, and is never in memory.
func (w *replyWriter) writeUnspooled(data []byte) (written int, err error) {
	for written < len(data) && err == nil {
		allowed := unspooledGrace + time.Duration(w.sent/unspooledRate)*time.Second
		if w.waited > allowed && w.cost != flowcontrol.Backup {
			return written, errReaderTooSlow
		}
		var n int
		began := time.Now()
		n, err = w.client.Write(data[written:min(written+replyChunkBytes, len(data))])
		w.waited += time.Since(began)
		w.sent += int64(n)
		written += n
	}
	return written, err
}

// finish is told whether building the reply failed. It returns the error to send in the reply's
// place, if any. If a part has been sent, it breaks the connection so that the part cannot pass for the whole.
func (w *replyWriter) finish(buildErr error) error {
	err := cmp.Or(w.err, buildErr)
	if err == nil {
		return nil
	}
	if w.isUnspooled() {
		panic(http.ErrAbortHandler)
	}
	clear(w.Header())
	return err
}

// send sends a reply that is finished, at its reader's pace.
func (w *replyWriter) send() {
	if w.isUnspooled() {
		return
	}
	w.Header().Set("Content-Length", strconv.FormatInt(w.buffer.Size(), 10))
	w.client.WriteHeader(w.status)
	_ = w.buffer.Drain(w.client) // if it fails, the client finds the reply too short
}

func (w *replyWriter) close() {
	w.buffer.Close()
	if w.isUnspooled() {
		w.endUnspooled()
	}
}

type writerFunc func([]byte) (int, error)

func (f writerFunc) Write(data []byte) (int, error) { return f(data) }
