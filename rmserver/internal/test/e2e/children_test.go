package e2e

import (
	"strings"
	"testing"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/client"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/test/minicluster"
	"github.com/yarnform/terraform-provider-yarn/rmserver/rmtest"
)

func submits(s *api.Submission) { s.SubmitsApplications = true }

func childrenOf(t *testing.T, c *client.Client, parent string) []api.App {
	t.Helper()
	id, err := api.ParseAppID(parent)
	check(t, err)
	children, err := c.Apps(t.Context(), api.AppFilter{Tags: []string{api.ChildTag(id)}})
	check(t, err)
	return children
}

func TestStepsOfAJobAreItsChildrenAndEndWithIt(t *testing.T) {
	for name, simple := range map[string]bool{"tokens": false, "simple authentication": true} {
		t.Run(name, func(t *testing.T) {
			c := startCluster(t, rmtest.Options{SimpleAuth: simple})
			parent := c.Submit(`cd /; rmserver run --name first -- echo one >>$DIR/steps &&
				rmserver run --name second -d -e DIR -- sh -c 'echo $$ >$DIR/second; sleep 600'; await never`, submits)
			second := c.AwaitLines("second", 1)[0]
			if steps := c.AwaitLines("steps", 1); steps[0] != "one" {
				t.Errorf("the first step printed %q", steps)
			}

			c.Restart()
			_, err := c.Client.SetTimeout(t.Context(), parent, api.TimeoutSetting{Type: api.Lifetime, TotalSeconds: new(0.001)})
			check(t, err)
			var children []api.App
			rmtest.Eventually(t, "the children have ended", func() bool {
				children = childrenOf(t, c.Client, parent)
				return children[0].State.Ended()
			})
			if len(children) != 2 || children[1].FinalStatus != api.StatusSucceeded || children[0].State != api.AppKilled ||
				!strings.Contains(children[0].Diagnostics, parent+", ended with the reason LIFETIME") || alive(second) {
				t.Errorf("got the children %+v, and the second's process runs: %v", children, alive(second))
			}
		})
	}
}

func TestAJobSubmitsWithItsOwnersRightsAndManagesOnlyItsChildren(t *testing.T) {
	c := startCluster(t, rmtest.Options{})
	ctx := t.Context()
	conf, err := c.Client.Conf(ctx)
	check(t, err)
	check(t, c.Client.UpdateConf(ctx, api.ConfUpdate{
		Update: []api.QueueUpdate{
			{Path: "root", Params: api.Entries{"acl_submit_applications": " "}},
			{Path: "root.default", Params: api.Entries{"acl_submit_applications": " etl"}},
		},
		Add: []api.QueueUpdate{{Path: "root.closed", Params: api.Entries{"capacity": "1w"}}},
	}, conf.Version))
	as := func(token string) *client.Client {
		own, err := client.New(client.Config{Token: token, Endpoints: []string{c.URL}})
		check(t, err)
		return own
	}
	submit := func(by *client.Client, command string, options ...func(*api.Submission)) (string, error) {
		issued, err := by.NewApplication(ctx)
		if err != nil {
			return "", err
		}
		job := minicluster.Job(c.Dir, command)
		job.ID = issued.ID
		for _, option := range options {
			option(&job)
		}
		return job.ID, by.Submit(ctx, job)
	}
	secret, _, err := c.Client.CreateToken(ctx, api.Token{User: "ana", Groups: []string{"etl"}})
	check(t, err)
	ana := as(secret)
	other, err := submit(ana, `echo "[$YARN_TOKEN]" >$DIR/without; await never`)
	check(t, err)
	parent, err := submit(ana, `echo $YARN_TOKEN >$DIR/token; await end`, submits)
	check(t, err)
	if got := c.AwaitLines("without", 1)[0]; got != "[]" {
		t.Errorf("a job that does not submit has the token %s", got)
	}
	token := c.AwaitLines("token", 1)[0]
	job := as(token)

	child, err := submit(job, "await never")
	check(t, err)
	if children := childrenOf(t, job, parent); len(children) != 1 || children[0].ID != child || children[0].User != "ana" {
		t.Errorf("got the children %+v, want %s of ana", children, child)
	}
	_, err = job.Kill(ctx, child)
	check(t, err)

	_, toClosedQueue := submit(job, "true", func(s *api.Submission) { s.Queue = "closed" })
	_, killOther := job.Kill(ctx, other)
	_, schedule := job.PutSchedule(ctx, api.Schedule{Name: "outlives", Cron: "@yearly", Application: minicluster.Job(c.Dir, "true")})
	_, forgedTag := submit(ana, "true", func(s *api.Submission) { s.Tags.Tag = []string{"Child-Of:" + parent} })
	_, forgedToken := submit(as(strings.Replace(token, ".", ".Y29u", 1)), "true")
	c.Touch("end")
	c.AwaitEnd(parent)
	_, afterEnd := job.App(ctx, child)
	for what, refusal := range map[string]struct {
		err  error
		want api.Code
	}{
		"a queue that is closed to the owner": {toClosedQueue, api.CodeForbidden},
		"killing another job of the owner":    {killOther, api.CodeForbidden},
		"a schedule":                          {schedule, api.CodeForbidden},
		"a child's tag":                       {forgedTag, api.CodeInvalid},
		"a changed token":                     {forgedToken, api.CodeUnauthenticated},
		"a read after the job's end":          {afterEnd, api.CodeUnauthenticated},
	} {
		if api.CodeOf(refusal.err) != refusal.want {
			t.Errorf("%s: got %v, want %s", what, refusal.err, refusal.want)
		}
	}
}
