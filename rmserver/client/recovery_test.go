package client_test

import (
	"fmt"
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/client"
)

// The provider's tests restart a real Hadoop. These give its replies in the orders that only a race would.

var (
	hadoopNotFound = says(404, `{"RemoteException":{"exception":"NotFoundException","message":"app not found"}}`)
	runningApp     = says(200, `{"app":{"id":"a","queue":"root.a","state":"RUNNING"}}`)
	noApps         = says(200, `{"apps":{}}`)
	oneApp         = says(200, `{"apps":{"app":[{"id":"a","queue":"root.a","state":"RUNNING"}]}}`)
)

func hadoopIn(epoch int, state string) http.HandlerFunc {
	return says(200, fmt.Sprintf(`{"clusterInfo":{"id":%d,"haState":%q}}`, epoch, state))
}

// connectToHadoop returns a client that has seen its server active in epoch 7. The replies follow that.
func connectToHadoop(t *testing.T, cfg client.Config, replies ...http.HandlerFunc) (*client.Client, *peer) {
	t.Helper()
	p := listen(t, append(recognizedAs(hadoopIn(7, "ACTIVE")), replies...)...)
	cfg.Endpoints = []string{p.URL}
	c, err := client.New(cfg)
	if err != nil {
		t.Fatal(err)
	}
	capabilitiesOf(t, c)
	return c, p
}

func TestNotFoundIsBelievedOnlyFromAnActiveServer(t *testing.T) {
	for name, test := range map[string]struct {
		replies []http.HandlerFunc
		want    api.Code
	}{
		"active throughout": {[]http.HandlerFunc{hadoopNotFound, hadoopIn(7, "ACTIVE")}, api.CodeNotFound},
		"starting":          {[]http.HandlerFunc{hadoopNotFound, hadoopIn(9, "INITIALIZING"), runningApp}, ""},
		"active just after": {[]http.HandlerFunc{hadoopNotFound, hadoopIn(9, "ACTIVE"), runningApp}, ""},
		"restarted twice": {
			[]http.HandlerFunc{hadoopNotFound, hadoopIn(9, "ACTIVE"), hadoopNotFound, hadoopIn(11, "ACTIVE"), runningApp}, "",
		},
		"gone after a restart": {
			[]http.HandlerFunc{hadoopNotFound, hadoopIn(9, "ACTIVE"), hadoopNotFound, hadoopIn(9, "ACTIVE")}, api.CodeNotFound,
		},
		"a gateway's 404 for the question": {[]http.HandlerFunc{hadoopNotFound, hadoopNotFound, runningApp}, ""},
		"a login page for the question":    {[]http.HandlerFunc{hadoopNotFound, says(200, "<html>"), runningApp}, ""},
		"the question is refused":          {[]http.HandlerFunc{hadoopNotFound, says(401, "")}, api.CodeUnauthenticated},
	} {
		c, p := connectToHadoop(t, client.Config{}, test.replies...)
		_, err := c.App(t.Context(), "a")
		if sent := len(p.requests()) - len(recognizedAs(nil)); api.CodeOf(err) != test.want || (err == nil) != (test.want == "") || sent != len(test.replies) {
			t.Errorf("%s: got %v after %d requests, want the code %q after %d", name, err, sent, test.want, len(test.replies))
		}
	}
}

func TestServerThatNeverRecoversIsUnavailable(t *testing.T) {
	c, p := connectToHadoop(t, client.Config{FailoverTimeout: time.Nanosecond}, hadoopNotFound, hadoopIn(9, "INITIALIZING"))
	_, err := c.App(t.Context(), "a")
	expectError(t, err, p.URL+" is still starting", "failover_timeout")
	if api.CodeOf(err) != api.CodeUnavailable {
		t.Errorf("got %#v", err)
	}
}

func TestListIsBelievedOnlyFromAnActiveServer(t *testing.T) {
	active := hadoopIn(9, "ACTIVE")
	c, _ := connectToHadoop(t, client.Config{}, noApps, hadoopIn(9, "INITIALIZING"), noApps, active, oneApp, active)
	if apps, err := c.Apps(t.Context(), api.AppFilter{}); len(apps) != 1 || err != nil {
		t.Errorf("got %v, %v", apps, err)
	}
}

func TestChangeIsNotSentToAServerThatIsStarting(t *testing.T) {
	c, p := connectToHadoop(t, client.Config{}, hadoopIn(9, "INITIALIZING"), hadoopIn(9, "ACTIVE"), says(200, `{"state":"KILLED"}`))
	state, err := c.Kill(t.Context(), "a")
	firstChange := slices.IndexFunc(p.requests(), func(r received) bool { return r.method == http.MethodPut })
	if state != api.AppKilled || err != nil || firstChange != len(recognizedAs(nil))+2 {
		t.Errorf("got %s, %v after %v", state, err, p.requests())
	}
}

func TestGatewaysRateLimitIsWaitedOut(t *testing.T) {
	move(t, connect(t, client.Config{}, listen(t, says(429, "<html>Slow down</html>"), moved)))
}

func TestRefusedTokenIsReadAgainFromItsFile(t *testing.T) {
	for _, status := range []int{401, 403} {
		file := writeFile(t, "first-token")
		p := listen(t, func(w http.ResponseWriter, r *http.Request) {
			if strings.HasSuffix(r.Header.Get("Authorization"), "second-token") {
				moved(w, r)
				return
			}
			says(status, "")(w, r)
		})
		c := connect(t, client.Config{TokenFile: file}, p)
		if _, err := c.App(t.Context(), "a"); err == nil || len(p.requests()) != 1 {
			t.Errorf("%d: got %v after %d requests", status, err, len(p.requests()))
		}
		if err := os.WriteFile(file, []byte("second-token\n"), 0o600); err != nil {
			t.Fatal(err)
		}
		move(t, c)
		move(t, c)
		if n := len(p.requests()); n != 4 {
			t.Errorf("%d: got %d requests, want the old token only once more", status, n)
		}
	}
}

func TestMissingPermissionIsNotTriedUnderAnotherToken(t *testing.T) {
	for server, forbid := range map[string]http.HandlerFunc{
		"rmserver": says(403, `{"RemoteException":{"exception":"ForbiddenException","code":"FORBIDDEN","message":"ann may not"}}`),
		"Hadoop":   says(401, `{"RemoteException":{"exception":"AuthorizationException","message":"User ann is not authorized"}}`),
	} {
		file := writeFile(t, "anns-token")
		p := listen(t, forbid)
		c := connect(t, client.Config{TokenFile: file}, p)
		if err := os.WriteFile(file, []byte("bobs-token"), 0o600); err != nil {
			t.Fatal(err)
		}
		if _, err := c.Kill(t.Context(), "a"); api.CodeOf(err) != api.CodeForbidden || len(p.requests()) != 1 {
			t.Errorf("%s: got %v after %d requests", server, err, len(p.requests()))
		}
	}
}

func TestClientWithoutRetriesBelievesNoListOfAStartingServer(t *testing.T) {
	starting := hadoopIn(9, "INITIALIZING")
	c, _ := connectFresh(t, starting, noApps, starting)
	if apps, err := c.Apps(t.Context(), api.AppFilter{}); api.CodeOf(err) != api.CodeUnavailable {
		t.Errorf("got %v, %v", apps, err)
	}
}

func TestListIsBelievedFromAnRmserverThatTakesHadoopsAddress(t *testing.T) {
	rmserver := says(200, `{"clusterInfo":{"id":9,"haState":"ACTIVE","features":["logs"]}}`)
	c, _ := connectToHadoop(t, client.Config{Retries: -1}, noApps, rmserver, noApps)
	if _, err := c.Apps(t.Context(), api.AppFilter{}); err != nil {
		t.Error(err)
	}
}
