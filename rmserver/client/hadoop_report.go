package client

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/client/internal/transport"
)

// recentReads are the latest answers that a later call about an application can use on Hadoop.
type recentReads struct {
	largest    atomic.Pointer[api.Size] // container of the cluster
	leaves     atomic.Pointer[hadoopLeaves]
	containers atomic.Pointer[map[string]api.Container] // of one attempt, by id
}

// hadoopApp is a report on an application, with what only Hadoop says.
type hadoopApp struct {
	api.App
	Requests []hadoopRequest `json:"resourceRequests"`

	plain bool // it runs a plain command through DistributedShell
}

// hadoopRequest is containers that an application asks for and does not have.
type hadoopRequest struct {
	Size  api.Size `json:"capability"`
	Count int      `json:"numContainers"`
	Place string   `json:"resourceName"`
	Label string   `json:"nodeLabelExpression"`
}

// Hadoop keeps the cause of an end only as words. The last three are this package's own.
var (
	lifetimeEnded  = regexp.MustCompile(`^Application is killed by ResourceManager as it has exceeded the lifetime period`)
	masterExited   = regexp.MustCompile(`AM Container for appattempt_\S+ exited with +exitCode: (-?\d+)`)
	masterMissing  = regexp.MustCompile(`Could not find or load main class org\.apache\.hadoop\.yarn\.applications\.distributedshell`)
	containerLost  = regexp.MustCompile(`(?m)^yarnform: a container was lost`)
	instanceFailed = regexp.MustCompile(`(?m)^yarnform: instance (\d+) exited with code (\d+)$`)
	deadlinePassed = regexp.MustCompile(deadlinePassedNote + `(\S+)`)
)

const deadlinePassedNote = "its lifetime was set to end at "

// readApp reads an application of either server, and adds nothing to a report of rmserver.
func (c *Client) readApp(ctx context.Context, id string) (hadoopApp, error) {
	app, err := transport.Get[hadoopApp](ctx, c.conn, transport.Route("apps", id), nil, "app")
	if err == nil {
		app.complete()
		err = c.completeQueues(ctx, &app.App)
	}
	if err != nil {
		return hadoopApp{}, err
	}
	return app, nil
}

func (c *Client) hadoopApps(ctx context.Context, f api.AppFilter) ([]api.App, error) {
	found, err := c.listHadoopApps(ctx, f, false)
	var apps []api.App
	for _, app := range found {
		apps = append(apps, app.App)
	}
	return apps, err
}

// listHadoopApps applies the queue and the limit itself. Hadoop compares queues as
// they were spelled, leaves out those below, and cuts the list in no order.
func (c *Client) listHadoopApps(ctx context.Context, f api.AppFilter, withRequests bool) ([]hadoopApp, error) {
	query := f.Query()
	query.Del("queue")
	query.Del("limit")
	if !withRequests {
		query.Set("deSelects", "resourceRequests,resourceInfo")
	}
	reply, err := transport.Get[struct{ App []hadoopApp }](ctx, c.conn, "/apps", query, "apps")
	if err != nil {
		return nil, err
	}
	apps, reports := reply.App, make([]*api.App, len(reply.App))
	for i := range apps {
		apps[i].complete()
		reports[i] = &apps[i].App
	}
	if err := c.completeQueues(ctx, reports...); err != nil {
		return nil, err
	}
	apps = slices.DeleteFunc(apps, func(a hadoopApp) bool {
		_, leaf := api.SplitQueuePath(a.Queue)
		return f.Queue != "" && f.Queue != leaf && !isWithinQueue(a.Queue, f.Queue)
	})
	slices.SortFunc(apps, func(a, b hadoopApp) int { return b.parsedID().Compare(a.parsedID()) })
	return apps[:min(len(apps), cmp.Or(max(f.Limit, 0), math.MaxInt))], nil
}

func (a *hadoopApp) parsedID() api.AppID {
	id, _ := api.ParseAppID(a.ID) // it comes from the server
	return id
}

// complete works out what rmserver would have reported.
func (a *hadoopApp) complete() {
	tags := strings.Split(a.Tags, ",")
	if a.plain = slices.Contains(tags, commandTag); a.plain {
		a.Tags = strings.Join(slices.DeleteFunc(tags, func(tag string) bool { return tag == commandTag }), ",")
	}
	if !a.State.Ended() || a.EndReason != "" {
		return
	}
	switch {
	case a.State == api.AppKilled:
		a.completeKill()
	case a.State == api.AppFailed && a.LaunchTime == 0 && !strings.Contains(a.Diagnostics, "appattempt_"):
		a.EndReason = api.EndRejected
	case a.FinalStatus == api.StatusSucceeded:
		if a.EndReason = api.EndSucceeded; a.plain {
			a.ExitCode = new(0)
		}
	case a.FinalStatus == api.StatusFailed:
		a.completeFailure()
	case a.FinalStatus == api.StatusKilled:
		a.EndReason = api.EndKilled
	default:
		a.EndReason = api.EndUnknown
	}
}

func (a *hadoopApp) completeKill() {
	switch passed := deadlinePassed.FindStringSubmatch(a.Diagnostics); {
	case passed != nil:
		a.EndReason = api.EndLifetime
		a.Timeouts.Timeout = []api.Timeout{{Type: api.Lifetime, ExpiryTime: passed[1]}}
	case lifetimeEnded.MatchString(a.Diagnostics):
		a.EndReason = api.EndLifetime
	default:
		a.EndReason = api.EndKilled
	}
}

// completeFailure puts the cause, where it can be told, before Hadoop's own words.
func (a *hadoopApp) completeFailure() {
	a.EndReason = api.EndFailed
	var cause string
	switch codes, exited := exitCodesIn(a.Diagnostics), masterExited.FindStringSubmatch(a.Diagnostics); {
	case a.plain && len(codes) > 0:
		first := math.MaxInt
		for instance := range codes {
			first = min(first, instance)
		}
		a.ExitCode, cause = new(codes[first]), fmt.Sprintf("Instance %d exited with code %d.", first, codes[first])
	case a.plain && containerLost.MatchString(a.Diagnostics):
		a.EndReason, cause = api.EndNodeLost, "A container was lost, and the command was not run again."
	case a.plain && masterMissing.MatchString(a.Diagnostics):
		cause = "A plain command runs through Hadoop's DistributedShell master, which the node did not find. " +
			"Add the directory of hadoop-yarn-applications-distributedshell.jar to yarn.application.classpath."
	case !a.plain && exited != nil && exited[1] == "0":
		cause = "The master exited with code 0 but did not register and unregister, which YARN counts as a failure. " +
			"If the command is no application master, submit it as a plain command."
	}
	if cause != "" {
		a.Diagnostics = cause + "\n" + a.Diagnostics
	}
}

// exitCodesIn returns the codes that failed instances have left in a text, by instance.
func exitCodesIn(text string) map[int]int {
	codes := map[int]int{}
	for _, match := range instanceFailed.FindAllStringSubmatch(text, -1) {
		codes[int(digits(match[1]))] = int(digits(match[2]))
	}
	return codes
}

// digits reads a number that a pattern has matched.
func digits(s string) int64 {
	n, _ := strconv.ParseInt(s, 10, 64)
	return n
}

// serverNow is the server's clock at the report on a live application.
func (a *hadoopApp) serverNow() int64 { return a.StartedTime + a.ElapsedMs }

// hadoopWait bounds the wait of the first master by its launch. Hadoop keeps no other.
func (c *Client) hadoopWait(ctx context.Context, id string) (api.AppWait, error) {
	attempts, err := c.Attempts(ctx, id)
	if err != nil {
		return api.AppWait{}, err
	}
	app, err := c.readApp(ctx, id)
	if err != nil {
		return api.AppWait{}, err
	}
	unknown := api.Wait{AMWaitMs: -1, ContainerWaitMs: -1}
	first := api.Wait{AMWaitMs: max(cmp.Or(app.LaunchTime, app.FinishedTime, app.serverNow())-app.StartedTime, 0), ContainerWaitMs: -1}
	wait := api.AppWait{Wait: first}
	for _, attempt := range attempts {
		if attempt.Number > 1 {
			wait.Wait, first = unknown, unknown
		}
		wait.Attempts = append(wait.Attempts, api.AttemptWait{Wait: first, ID: attempt.ID})
	}
	return wait, nil
}
