package hadoop

import (
	"testing"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/client/internal/transport"
)

func FuzzDecodeReply(f *testing.F) {
	f.Add([]byte(`{"id":"a","state":"KILLED","timeouts":{"timeout":{"type":"LIFETIME"}},"startedTime":"5",` +
		`"resourceRequests":"","queues":{"queue":[{"queueName":"a"}]}}`))
	f.Add([]byte(`{"state":"FAILED","finalStatus":"FAILED","launchTime":1,"applicationTags":"yarnform:command",` +
		`"diagnostics":"yarnform: instance 2 exited with code 3"}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		if app, err := transport.Decode[appReport](data); err == nil {
			app.complete()
			if app.State.Ended() && app.EndReason == "" {
				t.Errorf("%s has ended for no reason", data)
			}
		}
		if report, err := transport.Decode[queueReport](data); err == nil {
			report.queue(api.RootQueue)
		}
	})
}
