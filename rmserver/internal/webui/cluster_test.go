//go:build all

package webui_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/client"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/test/rig"
	"github.com/yarnform/terraform-provider-yarn/rmserver/rmtest"
)

type option = func(*api.Submission)

func inQueue(queue string) option { return func(s *api.Submission) { s.Queue = queue } }
func memory(mb int64) option      { return func(s *api.Submission) { s.Size.MemoryMB = mb } }
func instances(n int) option      { return func(s *api.Submission) { s.Instances = n } }
func label(name string) option    { return func(s *api.Submission) { s.NodeLabel = name } }
func command(script string) option {
	return func(s *api.Submission) { s.Launch.Commands.Command = script }
}

func timeout(typ api.TimeoutType, d time.Duration) option {
	return func(s *api.Submission) {
		s.Timeouts.Timeout = append(s.Timeouts.Timeout, api.TimeoutSetting{Type: typ, TotalSeconds: new(d.Seconds())})
	}
}

// addQueues takes a path and its settings for each, as in "root.etl capacity=1w".
func addQueues(t *testing.T, s *rmtest.Server, queues ...string) {
	t.Helper()
	var update api.ConfUpdate
	for _, queue := range queues {
		words := strings.Fields(queue)
		params := api.Entries{}
		for _, setting := range words[1:] {
			key, value, _ := strings.Cut(setting, "=")
			params[key] = value
		}
		update.Add = append(update.Add, api.QueueUpdate{Path: words[0], Params: params})
	}
	conf, err := s.Client.Conf(t.Context())
	check(t, err)
	check(t, s.Client.UpdateConf(t.Context(), update, conf.Version))
}

// waitForState returns the application once it is in the state.
func waitForState(t *testing.T, s *rmtest.Server, id string, state api.AppState) api.App {
	t.Helper()
	var app api.App
	rig.Eventually(t, fmt.Sprintf("%s is %s", id, state), func() bool {
		var err error
		app, err = s.Client.App(t.Context(), id)
		check(t, err)
		return app.State == state
	})
	return app
}

// asUser returns the server with a token and a client of that user.
func asUser(t *testing.T, s *rmtest.Server, user string) *rmtest.Server {
	t.Helper()
	secret, _, err := s.Client.CreateToken(t.Context(), api.Token{User: user})
	check(t, err)
	userServer := *s
	userServer.Token = secret
	userServer.Client, err = client.New(client.Config{Endpoints: []string{s.URL}, Token: secret})
	check(t, err)
	return &userServer
}
