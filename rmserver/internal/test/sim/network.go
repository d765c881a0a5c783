package sim

import (
	"encoding/json"
	"errors"
	"fmt"

	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/cluster"
)

// errNoAnswer is all that a caller learns of a lost message or a dead server.
var errNoAnswer = errors.New("no answer")

const callTimeoutMs = 1500

// transmit delivers one message between the server and a node, or a client if that is nil.
func (w *world) transmit(from *node, deliver func()) {
	switch {
	case from != nil && w.now < from.cutUntil:
	case w.chance(w.faultRates.loss):
		w.note("lost message")
	case w.chance(w.faultRates.delay):
		w.note("late message")
		w.after(w.between(0, longestDelayMs), deliver)
	default:
		w.after(w.between(0, 3), deliver)
	}
}

// exchange sends a request that serve answers, at once or later. It may be served twice
// or never, and done is called exactly once.
func exchange[Reply any](
	w *world, from *node, timeoutMs int64, serve func(*server, func(Reply, error)), done func(Reply, error),
) {
	over := false
	finish := func(reply Reply, err error) {
		if !over {
			over = true
			done(reply, err)
		}
	}
	send := func(answered func(Reply, error)) {
		w.transmit(from, func() {
			if w.server != nil {
				serve(w.server, answered)
			}
		})
	}
	send(func(reply Reply, err error) { w.transmit(from, func() { finish(reply, err) }) })
	if w.chance(w.faultRates.repeat) {
		w.note("repeated message")
		w.after(w.between(0, min(5*second, faultsEndMs-w.now)), func() { send(func(Reply, error) {}) })
	}
	var none Reply
	w.after(timeoutMs, func() { finish(none, errNoAnswer) })
}

// call has the server apply a command, and answer once that is durable.
func call[Reply any](w *world, from *node, what any, command cluster.Command[Reply], done func(Reply, error)) {
	exchange(w, from, callTimeoutMs, func(s *server, answer func(Reply, error)) { submit(s, what, command, answer) }, done)
}

// callUntilAnswered is a client's call, with its retries.
func callUntilAnswered[Reply any](w *world, what any, command cluster.Command[Reply], done func(Reply, error)) {
	w.callers++
	call(w, nil, what, command, func(reply Reply, err error) {
		w.callers--
		if errors.Is(err, errNoAnswer) {
			callUntilAnswered(w, what, command, done)
		} else {
			done(reply, err)
		}
	})
}

// asJSON describes a command in the trace, where a pointer's address would differ from run to run.
type asJSON struct{ who, what any }

func (j asJSON) String() string {
	text, _ := json.Marshal(j.what)
	return fmt.Sprintf("%v %s", j.who, text)
}
