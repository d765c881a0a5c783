package bench

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

// rawClient makes one call at a time over one connection. A call through package client
// costs more than its answer does, so on a small machine the callers would be
// overloaded before the server is.
type rawClient struct {
	ctx         context.Context
	from        *net.Dialer
	host, token string

	conn         net.Conn
	in           *bufio.Reader
	out          []byte
	stopWatching func() bool
}

func newRawClient(ctx context.Context, from *net.Dialer, url, token string) *rawClient {
	return &rawClient{ctx: ctx, from: from, host: strings.TrimPrefix(url, "http://"), token: token}
}

// call decodes the answer into reply, unless that is nil.
func (c *rawClient) call(method, path string, body, reply any) (err error) {
	var payload []byte
	if body != nil {
		payload, err = json.Marshal(body)
		if err != nil {
			return err
		}
	}
	if c.conn == nil {
		conn, err := c.from.DialContext(c.ctx, "tcp", c.host)
		if err != nil {
			return err
		}
		c.conn, c.in = conn, bufio.NewReaderSize(conn, 512)
		c.stopWatching = context.AfterFunc(c.ctx, func() { _ = conn.Close() })
	}
	c.out = fmt.Appendf(c.out[:0], "%s %s%s HTTP/1.1\r\nHost: %s\r\nAuthorization: Bearer %s\r\nAccept: application/json\r\n"+
		"Content-Type: application/json\r\nContent-Length: %d\r\n\r\n%s",
		method, api.BasePath, path, c.host, c.token, len(payload), payload)
	if _, err := c.conn.Write(c.out); err != nil {
		return err
	}
	resp, err := http.ReadResponse(c.in, nil)
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	text, err := io.ReadAll(resp.Body)
	if err != nil {
		return err
	}
	if resp.Close {
		c.stopWatching()
		_ = c.conn.Close()
		c.conn = nil
	}
	if resp.StatusCode < http.StatusMultipleChoices {
		if reply == nil {
			return nil
		}
		return json.Unmarshal(text, reply)
	}
	var refusal struct{ RemoteException api.Error }
	if err := json.Unmarshal(text, &refusal); err != nil {
		return fmt.Errorf("%s: %s: %.300s", path, resp.Status, text)
	}
	return fmt.Errorf("%s: %w", path, &refusal.RemoteException)
}

func (c *rawClient) newID() (string, error) {
	var fresh struct {
		ID string `json:"application-id"`
	}
	err := c.call(http.MethodPost, "/apps/new-application", nil, &fresh)
	return fresh.ID, err
}

// submit gets an id first, unless the submission has one.
func (c *rawClient) submit(s api.Submission) (id string, err error) {
	if s.ID == "" {
		s.ID, err = c.newID()
		if err != nil {
			return "", err
		}
	}
	return s.ID, c.call(http.MethodPost, "/apps", s, nil)
}

func (c *rawClient) setDeadline(id string, at time.Time) error {
	lifetime := api.TimeoutSetting{Type: api.Lifetime, ExpiryTime: api.FormatInstant(at)}
	return c.call(http.MethodPut, "/apps/"+id+"/timeout", map[string]api.TimeoutSetting{"timeout": lifetime}, nil)
}

func (c *rawClient) kill(id string) error {
	return c.call(http.MethodPut, "/apps/"+id+"/state", map[string]api.AppState{"state": api.AppKilled}, nil)
}

// awaitEnd polls at a pace that is part of the measured load. Each pause is an eighth of the
// time so far, so polling costs a slow server little and delays a client by no more than that.
func (c *rawClient) awaitEnd(id string) error {
	for began := time.Now(); time.Since(began) < waitTimeout; {
		time.Sleep(max(5*time.Millisecond, time.Since(began)/8))
		var reply struct{ State api.AppState }
		if err := c.call(http.MethodGet, "/apps/"+id+"/state", nil, &reply); err != nil || reply.State.Ended() {
			return err
		}
	}
	return fmt.Errorf("%s did not end", id)
}

// smallJob is a small application that runs a command in its first container.
func smallJob(command string) api.Submission {
	return api.Submission{
		Queue: "default", MaxAttempts: 1, Size: api.Size{MemoryMB: 128, VCores: 1},
		Launch: api.Launch{Commands: api.Commands{Command: command}},
	}
}
