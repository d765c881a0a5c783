package httpapi_test

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/httpapi"
	"github.com/yarnform/terraform-provider-yarn/rmserver/rmtest"
)

// stalledClient has sent a part of a request, and does no more unless it is told to.
type stalledClient struct {
	net.Conn
	t *testing.T
}

func dial(t *testing.T, url, text string) stalledClient {
	t.Helper()
	conn := must(net.Dial("tcp", strings.TrimPrefix(url, "http://")))(t)
	t.Cleanup(func() { _ = conn.Close() })
	_ = conn.SetDeadline(time.Now().Add(2 * time.Minute))
	must(io.WriteString(conn, text))(t)
	return stalledClient{conn, t}
}

// sendPartialRequest sends a request up to its token, and then rest.
func (s *testServer) sendPartialRequest(route, rest string) stalledClient {
	s.t.Helper()
	method, path, _ := strings.Cut(route, " ")
	return dial(s.t, s.URL, fmt.Sprintf("%s %s%s HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer %s\r\n%s", method,
		api.BasePath, path, s.Token, rest))
}

func (c stalledClient) reply() reply {
	c.t.Helper()
	resp, err := http.ReadResponse(bufio.NewReader(c), nil)
	if err != nil {
		c.t.Fatal(err)
	}
	defer resp.Body.Close()
	return reply{c.t, "a stalled request", resp.StatusCode, resp.Header, string(must(io.ReadAll(resp.Body))(c.t))}
}

func TestStalledClientsBlockNobody(t *testing.T) {
	s := start(t, rmtest.Options{})
	// Each of these replies is more than the buffers of a connection take.
	large := func(sub *api.Submission) { sub.Launch.Files = api.Entries{"large": strings.Repeat("x", 8<<20)} }
	id := s.submit("head -c 5000000 /dev/zero", large)
	s.awaitEnd(id, api.EndSucceeded)
	var readers []stalledClient
	for _, path := range []string{"/apps/" + id + "/submission", logPath(id, 1, "stdout")} {
		for range 5 { // more than a node reads logs at once
			c := s.sendPartialRequest("GET "+path, "\r\n")
			must(c.Read(make([]byte, 1)))(t) // the reply is under way
			readers = append(readers, c)
		}
	}
	var senders []stalledClient
	for _, route := range []string{"POST /apps", "PUT /scheduler-conf", "PUT /heartbeat/policy", "POST /nodes/local/heartbeat"} {
		for range 20 {
			s.sendPartialRequest(route, "Content-Le")
			senders = append(senders, s.sendPartialRequest(route, "Content-Length: 2\r\n\r\n{"))
		}
	}

	s.configure(adding("root.etl", "capacity=1w"))
	s.awaitEnd(s.submit("true", large, inQueue("etl")), api.EndSucceeded) // the store has to grow
	s.awaitEnd(s.submit(forever, lifetime(0.05)), api.EndLifetime)
	s.get(logPath(id, 1, "stdout?limit=1"))

	// A slow client is still served.
	must(io.WriteString(senders[0], "}"))(t)
	senders[0].reply().refused(400, api.CodeInvalid, "application-id")
	for _, c := range readers {
		_ = c.Close()
	}
}

func TestOversizeBodyIsRefusedBeforeItIsSentAndAfter(t *testing.T) {
	s := start(t, rmtest.Options{NoNode: true})
	const size = 40 << 20
	header := fmt.Sprintf("Content-Length: %d\r\n\r\n", size)
	s.sendPartialRequest("POST /apps", header).reply().refused(413, api.CodeBodyTooLarge, "body", "16 MiB")
	s.sendPartialRequest("POST /apps", header+strings.Repeat(" ", size)).reply().refused(413, api.CodeBodyTooLarge, "body", "16 MiB")
	chunked := fmt.Sprintf("Transfer-Encoding: chunked\r\n\r\n%x\r\n%s\r\n0\r\n\r\n", 16<<20+1, strings.Repeat(" ", 16<<20+1))
	s.sendPartialRequest("POST /apps", chunked).reply().refused(413, api.CodeBodyTooLarge, "body", "16 MiB")
}

func TestBodyThatStallsIsRefusedByName(t *testing.T) {
	server := httptest.NewUnstartedServer(nil)
	server.Config = httpapi.NewServer(httpapi.BodyReader)
	server.Config.ReadTimeout = 50 * time.Millisecond
	server.Start()
	defer server.Close()
	dial(t, server.URL, "POST / HTTP/1.1\r\nHost: localhost\r\nContent-Length: 2\r\n\r\n{").reply().
		refused(408, api.CodeRequestTimeout, "body", "limit of 1m")
}

func TestReaderThatStallsIsDroppedAndALongPollIsNot(t *testing.T) {
	const timeout = 500 * time.Millisecond
	failed := make(chan error, 1)
	server := httptest.NewServer(httpapi.WithWriteDeadline(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, err := io.WriteString(w, "begun")
		if r.URL.Path == "/poll" {
			time.Sleep(2 * timeout)
			return
		}
		for data := make([]byte, 1<<20); err == nil; {
			_, err = w.Write(data)
		}
		failed <- err
	}), timeout))
	defer server.Close()
	dial(t, server.URL, "GET /endless HTTP/1.1\r\nHost: localhost\r\n\r\n")
	equal(t, "the reply", dial(t, server.URL, "GET /poll HTTP/1.1\r\nHost: localhost\r\n\r\n").reply().body, "begun")
	if err := <-failed; !errors.Is(err, os.ErrDeadlineExceeded) {
		t.Errorf("the writer got %v", err)
	}
}
