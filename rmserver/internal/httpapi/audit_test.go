package httpapi_test

import (
	"fmt"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/rmtest"
)

// next checks that one line has been written, and what it says.
func (l *auditLog) next(who, action, target, before, after string) {
	l.t.Helper()
	lines := l.newLines()
	if len(lines) != 1 {
		l.t.Fatalf("%s: want one line, got %+v", action, lines)
	}
	got := lines[0]
	equal(l.t, "the line",
		[]string{
			got.Who.User + got.Who.Node + " " + got.Who.Token, got.Action, got.Target, fmt.Sprint(got.Before), fmt.Sprint(got.After),
		},
		[]string{who, action, target, "map[" + before + "]", "map[" + after + "]"})
	if got.Time == "" || !strings.HasPrefix(got.Who.Address, "127.0.0.1:") {
		l.t.Errorf("%+v lacks its time or its address", got)
	}
}

func TestAuditLineSaysWhoChangedWhatFromWhatToWhat(t *testing.T) {
	s, log := startAudited(t, rmtest.Options{NoNode: true})
	server := s.get("/whoami").at("caller.user").(string) + " server"
	ana := s.asUser("ana", "etl")
	token := ana.tokenID()
	log.next(server, "token.create", token, "", "expiry:UNLIMITED groups:[etl] user:ana")

	s.put("/scheduler-conf?user.name=olga", updating("root.default", "capacity=2w")).is(200)
	const key = api.ConfPrefix + "root.default.capacity"
	log.next("olga server", "scheduler.configure", "scheduler-conf", "version:1 "+key+":1w", "version:2 "+key+":2w")

	sub := ana.submission("true", func(sub *api.Submission) { sub.Name = `a "b"` })
	for range 2 { // the repeat changes nothing
		ana.do("POST", "/apps", sub).is(202)
	}
	log.next("ana "+token, "application.submit", sub.ID, "", `expiry:UNLIMITED name:a "b" queue:root.default state:ACCEPTED user:ana`)
	for range 2 {
		ana.put("/apps/"+sub.ID+"/timeout", `{"timeout":{"type":"LIFETIME","expiryTime":"2100-01-01T00:00:00Z"}}`).is(200)
	}
	log.next("ana "+token, "application.timeout", sub.ID, "expiry:UNLIMITED", "expiry:"+s.app(sub.ID).Timeouts.Timeout[0].ExpiryTime)
	s.kill(sub.ID)
	s.kill(sub.ID)
	log.next(server, "application.kill", sub.ID, "state:ACCEPTED", "state:KILLED")

	node := s.as(api.Token{Node: "n1"})
	log.newLines()
	node.registerNode("n1", 1024)
	log.next("n1 "+node.tokenID(), "node.register", "n1", "", "memory_mb:1024 rack:/default-rack session:1 state:RUNNING vcores:100")
	node.registerNode("n1", 2048)
	log.next("n1 "+node.tokenID(), "node.register", "n1", "memory_mb:1024", "memory_mb:2048 session:2")

	// Rotation needs no signal.
	if err := os.Rename(log.path, log.path+".1"); err != nil {
		t.Fatal(err)
	}
	log.seen = 0
	must(s.Client.RevokeToken(t.Context(), token))(t)
	log.next(server, "token.revoke", token, "revoked:false", "revoked:true")
}

func TestAuditLogHoldsNoSecret(t *testing.T) {
	s, log := startAudited(t, rmtest.Options{NoNode: true})
	ana := s.asUser("ana")
	ana.submit("true", withPrivateMarker, func(sub *api.Submission) { sub.Launch.Secrets = keys("B=" + private) })
	log.newLines()
	schedule := ana.yearlySchedule("true", "")["schedule"]
	for _, version := range []string{"1", "2"} {
		schedule.Application.Launch.Secrets = keys("B=" + private + version)
		must(ana.Client.PutSchedule(t.Context(), schedule))(t)
	}
	if lines := log.newLines(); len(lines) != 2 || len(lines[1].After) != 1 || lines[1].After["application_digest"] == nil {
		t.Errorf("a new secret should show as a new digest, and as nothing else: %+v", lines)
	}
	text := string(must(os.ReadFile(log.path))(t))
	for _, secret := range []string{private, s.Token, ana.Token, api.HashToken(ana.Token)} {
		if strings.Contains(text, secret) {
			t.Errorf("%s is in the log:\n%s", secret, text)
		}
	}
	equal(t, "the log's mode", must(os.Stat(log.path))(t).Mode().Perm(), 0o600)
}

func TestAuditLinesOfConcurrentChangesFormOneChain(t *testing.T) {
	s, log := startAudited(t, rmtest.Options{NoNode: true})
	id := s.submit("true")
	log.newLines()
	const changes = 20
	var all sync.WaitGroup
	for i := range changes {
		all.Go(func() { s.put("/apps/"+id+"/priority", map[string]int{"priority": i + 1}) })
	}
	all.Wait()
	next := map[any]any{}
	for _, line := range log.newLines() {
		next[line.Before["priority"]] = line.After["priority"]
	}
	var priority any = 0.0
	for range changes {
		priority = next[priority]
	}
	equal(t, "where the lines lead", priority, s.get("/apps/"+id+"/priority").at("priority"))
}
