package protocol_test

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/client/protocol"
)

// answer is a server's reply. The zero answer never comes.
type answer struct {
	status int
	body   string
}

var unavailable = answer{http.StatusServiceUnavailable, `{"RemoteException":{"code":"UNAVAILABLE","message":"stopping"}}`}

// fakeNetwork gives its answers to heartbeats in turn, and the last one from then on.
type fakeNetwork struct {
	answers   []answer
	sequences []int64
	times     []time.Time
}

func (n *fakeNetwork) RoundTrip(req *http.Request) (*http.Response, error) {
	var heartbeat api.NodeHeartbeat
	if err := json.NewDecoder(req.Body).Decode(&heartbeat); err != nil {
		return nil, err
	}
	next := n.answers[min(len(n.times), len(n.answers)-1)]
	n.sequences = append(n.sequences, heartbeat.Sequence)
	n.times = append(n.times, time.Now())
	if next.status == 0 {
		<-req.Context().Done()
		return nil, req.Context().Err()
	}
	header := http.Header{"Retry-After": {"60"}} // longer than a node can afford to stay away
	return &http.Response{StatusCode: next.status, Header: header, Body: io.NopCloser(strings.NewReader(next.body))}, nil
}

func (n *fakeNetwork) heartbeat(ctx context.Context, policy protocol.Policy[api.NodeReply]) (api.NodeReply, error) {
	conn, err := protocol.Connect(protocol.Config{Endpoints: []string{"http://rm.test"}, Transport: n})
	if err != nil {
		return api.NodeReply{}, err
	}
	var heartbeat api.NodeHeartbeat
	return protocol.NodeHeartbeat("n1", func() api.NodeHeartbeat {
		heartbeat.Sequence++
		return heartbeat
	}).Persist(ctx, conn, policy)
}

func TestPersistSendsAFreshBodyUntilAReplyIsAccepted(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		tooEarly := answer{http.StatusTooManyRequests, `{"RemoteException":{"code":"TOO_EARLY","retryAfterMs":700}}`}
		network := &fakeNetwork{answers: []answer{tooEarly, {}, unavailable, {200, `{"epoch":1}`}, {200, `{"epoch":2}`}}}
		var failures []string
		reply, err := network.heartbeat(t.Context(), protocol.Policy[api.NodeReply]{
			Accept: func(reply api.NodeReply) error {
				if reply.Epoch < 2 {
					return errors.New("old epoch")
				}
				return nil
			},
			OnFailure: func(_ context.Context, err error) error {
				failures = append(failures, err.Error())
				return nil
			},
		})
		if err != nil || reply.Epoch != 2 || !slices.Equal(network.sequences, []int64{1, 2, 3, 4, 5}) {
			t.Fatalf("got %+v, %v after the heartbeats %v", reply, err, network.sequences)
		}
		if want := []string{context.DeadlineExceeded.Error(), "stopping", "old epoch"}; !slices.Equal(failures, want) {
			t.Errorf("got the failures %q, want %q", failures, want)
		}
		advised, rest := network.times[1].Sub(network.times[0]), network.times[4].Sub(network.times[1])
		if advised != 700*time.Millisecond || rest.Truncate(time.Second) != protocol.CallTimeout {
			t.Errorf("waited %s as advised, and %s for the other attempts", advised, rest)
		}
	})
}

func TestPersistEndsWithItsPolicyOrItsContext(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		network := &fakeNetwork{answers: []answer{unavailable}}
		stop := protocol.Policy[api.NodeReply]{OnFailure: func(_ context.Context, err error) error { return err }}
		if _, err := network.heartbeat(t.Context(), stop); api.CodeOf(err) != api.CodeUnavailable || len(network.times) != 1 {
			t.Errorf("got %v after %d attempts", err, len(network.times))
		}

		ctx, cancel := context.WithTimeout(t.Context(), 10*time.Minute)
		defer cancel()
		goOn := protocol.Policy[api.NodeReply]{OnFailure: func(context.Context, error) error { return nil }}
		if _, err := network.heartbeat(ctx, goOn); !errors.Is(err, context.DeadlineExceeded) || api.CodeOf(err) != api.CodeUnavailable {
			t.Errorf("got %v, want the timeout and the last failure", err)
		}
	})
}
