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

// line makes one call at a time over one connection. A call through package client
// costs more than its answer does, so on a small machine the callers would be
// overloaded before the server is.
type line struct {
	ctx         context.Context
	from        *net.Dialer
	host, token string

	conn    net.Conn
	in      *bufio.Reader
	out     []byte
	release func() bool
}

func newLine(ctx context.Context, from *net.Dialer, url, token string) *line {
	return &line{ctx: ctx, from: from, host: strings.TrimPrefix(url, "http://"), token: token}
}

// call decodes the answer into reply, unless that is nil.
func (l *line) call(method, path string, body, reply any) (err error) {
	var payload []byte
	if body != nil {
		if payload, err = json.Marshal(body); err != nil {
			return err
		}
	}
	if l.conn == nil {
		conn, err := l.from.DialContext(l.ctx, "tcp", l.host)
		if err != nil {
			return err
		}
		l.conn, l.in, l.release = conn, bufio.NewReaderSize(conn, 512), context.AfterFunc(l.ctx, func() { _ = conn.Close() })
	}
	l.out = fmt.Appendf(l.out[:0], "%s %s%s HTTP/1.1\r\nHost: %s\r\nAuthorization: Bearer %s\r\nAccept: application/json\r\n"+
		"Content-Type: application/json\r\nContent-Length: %d\r\n\r\n%s", method, api.BasePath, path, l.host, l.token, len(payload), payload)
	if _, err := l.conn.Write(l.out); err != nil {
		return err
	}
	resp, err := http.ReadResponse(l.in, nil)
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	text, err := io.ReadAll(resp.Body)
	if err != nil {
		return err
	}
	if resp.Close {
		l.release()
		_ = l.conn.Close()
		l.conn = nil
	}
	if resp.StatusCode < http.StatusMultipleChoices && reply == nil {
		return nil
	} else if resp.StatusCode < http.StatusMultipleChoices {
		return json.Unmarshal(text, reply)
	}
	var refusal struct{ RemoteException api.Error }
	if err := json.Unmarshal(text, &refusal); err != nil {
		return fmt.Errorf("%s: %s: %.300s", path, resp.Status, text)
	}
	return fmt.Errorf("%s: %w", path, &refusal.RemoteException)
}

func (l *line) newID() (string, error) {
	var fresh struct {
		ID string `json:"application-id"`
	}
	err := l.call(http.MethodPost, "/apps/new-application", nil, &fresh)
	return fresh.ID, err
}

// submit gets an id first, unless the submission has one.
func (l *line) submit(s api.Submission) (id string, err error) {
	if s.ID == "" {
		if s.ID, err = l.newID(); err != nil {
			return "", err
		}
	}
	return s.ID, l.call(http.MethodPost, "/apps", s, nil)
}

func (l *line) setDeadline(id string, at time.Time) error {
	return l.call(http.MethodPut, "/apps/"+id+"/timeout", map[string]api.TimeoutSetting{"timeout": {Type: api.Lifetime, ExpiryTime: api.FormatInstant(at)}}, nil)
}

func (l *line) kill(id string) error {
	return l.call(http.MethodPut, "/apps/"+id+"/state", map[string]api.AppState{"state": api.AppKilled}, nil)
}

// awaitEnd asks less and less often, so that the asking takes little from either server.
func (l *line) awaitEnd(id string) error {
	for began := time.Now(); time.Since(began) < waitTimeout; {
		time.Sleep(max(5*time.Millisecond, time.Since(began)/8))
		var reply struct{ State api.AppState }
		if err := l.call(http.MethodGet, "/apps/"+id+"/state", nil, &reply); err != nil || reply.State.Ended() {
			return err
		}
	}
	return fmt.Errorf("%s did not end", id)
}

// smallJob is a small application that runs a command in its first container.
func smallJob(command string) api.Submission {
	return api.Submission{Queue: "default", MaxAttempts: 1, Size: api.Size{MemoryMB: 128, VCores: 1}, Launch: api.Launch{Commands: api.Commands{Command: command}}}
}
