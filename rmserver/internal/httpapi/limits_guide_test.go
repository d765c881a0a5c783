package httpapi_test

import (
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/cluster"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/scheduler"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/hadooptoken"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/httpapi"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/node"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/node/disk"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/server"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/service"
	"github.com/yarnform/terraform-provider-yarn/rmserver/rmtest"
)

// statedLimit is a row of the guide's table.
type statedLimit struct {
	figure  string // as a message would give it
	value   int    // in bytes, seconds or items
	refusal string // what happens past the limit
}

// limitCheck checks the code against one row.
type limitCheck func(s *testServer, l statedLimit)

func TestEveryLimitInTheGuideIsThatOfTheCode(t *testing.T) {
	guide := string(must(os.ReadFile("../../../templates/guides/limits.md.tmpl"))(t))
	checks := limitChecks()
	maps.Copy(checks, flowLimitChecks())
	maps.Copy(checks, rpcLimitChecks())
	for _, row := range regexp.MustCompile(`(?m)^\| ([^|]+) \| (\d[^ |]*) ?(\w*) \| ([^|]+) \|`).FindAllStringSubmatch(guide, -1) {
		name, figure := row[1], strings.ReplaceAll(row[2], ",", "")
		check, known := checks[name]
		delete(checks, name)
		if !known {
			t.Fatalf("nothing checks the row %q", name)
		}
		l := statedLimit{figure: figure, value: must(strconv.Atoi(figure))(t), refusal: row[4]}
		if row[3] == "MiB" {
			l.value <<= 20
		}
		t.Run(name, func(t *testing.T) { check(start(t, rmtest.Options{NoNode: true}), l) })
	}
	for name := range checks {
		t.Errorf("the guide has no row %q", name)
	}
}

// atLimit wants a request of the limit's size to succeed, and the next size to be refused as the row says.
func atLimit(request func(s *testServer, n int) reply) limitCheck {
	return func(s *testServer, l statedLimit) {
		if r := request(s, l.value); r.status >= 300 {
			s.t.Errorf("at the limit: %d %s", r.status, r.body)
		}
		request(s, l.value+1).isRefusedAs(l)
	}
}

func (r reply) isRefusedAs(l statedLimit) {
	r.t.Helper()
	equal(r.t, "the refusal", fmt.Sprintf("%d `%v`", r.status, r.at("RemoteException.code")), l.refusal)
	contains(r.t, decode[string](r, "RemoteException.message"), l.figure)
}

func submitting(size func(sub *api.Submission, n int)) limitCheck {
	return atLimit(func(s *testServer, n int) reply {
		return s.do("POST", "/apps", s.submission("true", func(sub *api.Submission) { size(sub, n) }))
	})
}

// allocating sends a new ApplicationMaster's asks in heartbeats of at most each.
func allocating(each int, asks func(n int) []api.Ask) limitCheck {
	return atLimit(func(s *testServer, n int) (last reply) {
		s.registerNode("n1", 4096)
		_, call := s.submitMaster()
		call("register", nil).is(200)
		for all, sequence := asks(n), int64(1); len(all) > 0; sequence++ {
			part := all[:min(each, len(all))]
			last = call("allocate", api.Allocate{Sequence: sequence, Asks: part})
			all = all[len(part):]
		}
		return last
	})
}

func emptyAsks(n int) []api.Ask {
	return generate(n, func(i int) api.Ask { return api.Ask{ID: int64(i), Size: api.Size{MemoryMB: 64, VCores: 1}} })
}

func generate[T any](n int, item func(i int) T) []T {
	items := make([]T, n)
	for i := range items {
		items[i] = item(i)
	}
	return items
}

func constant[T int64 | int](value T) limitCheck {
	return func(s *testServer, l statedLimit) { equal(s.t, "the limit", int64(l.value), int64(value)) }
}

func limitChecks() map[string]limitCheck {
	type sub = api.Submission
	text := func(n int) string { return strings.Repeat("x", n) }
	seconds := func(d time.Duration) limitCheck { return constant(int(d.Seconds())) }
	queue := func(path string) api.QueueUpdate { return api.QueueUpdate{Path: path, Params: keys("capacity=1w")} }
	httpServer := httpapi.NewServer(nil)
	return map[string]limitCheck{
		"Request body": atLimit(func(s *testServer, n int) reply {
			return s.do("POST", "/scheduler-conf/validate", strings.Repeat(" ", n-2)+"{}")
		}),
		"Request line and headers": func(s *testServer, l statedLimit) {
			const slack = 8 << 10 // net/http counts in buffers
			s.do("GET", "/info", nil, "X-Filler", text(l.value-slack)).is(200)
			oversize := s.sendPartialRequest("GET /info", "X-Filler: "+text(l.value+slack)+"\r\n\r\n").reply()
			equal(s.t, "the status", strconv.Itoa(oversize.status), l.refusal)
		},
		"Nesting of JSON": atLimit(func(s *testServer, n int) reply {
			nested := strings.Repeat(`["\"[",`, n-1) + "0" + strings.Repeat("]", n-1)
			return s.do("POST", "/nodes/n1/register", `{"identity":"i","resource":{"memory":64,"vCores":1},"later":`+nested+"}")
		}),
		"Time to send the headers":              seconds(httpServer.ReadHeaderTimeout),
		"Time to send a whole request":          seconds(httpServer.ReadTimeout),
		"Time to take each 64 KiB of a reply":   seconds(httpapi.ReplyTimeout),
		"Time between requests on a connection": seconds(httpServer.IdleTimeout),

		"Queues": atLimit(func(s *testServer, n int) reply { // root.default is one
			adds := generate(n-1, func(i int) api.QueueUpdate { return queue(fmt.Sprint("root.q", i)) })
			return s.do("POST", "/scheduler-conf/validate", api.ConfUpdate{Add: adds})
		}),
		"Depth of a queue below root": atLimit(func(s *testServer, n int) reply {
			adds := generate(n, func(i int) api.QueueUpdate { return queue("root" + strings.Repeat(".q", i+1)) })
			return s.do("POST", "/scheduler-conf/validate", api.ConfUpdate{Add: adds})
		}),
		"Pending and running applications": func(s *testServer, l statedLimit) {
			s.get("/scheduler").has("scheduler.schedulerInfo.queues.queue.0.maxApplications", l.value)
			s.configure(globally("yarn.scheduler.capacity.maximum-applications=1"))
			s.submit("true")
			s.do("POST", "/apps", s.submission("true")).isRefusedAs(statedLimit{figure: "(1 of 1)", refusal: l.refusal})
		},

		// The tests of the budgets and of the history pass these limits, at sizes that suit a test.
		"Staged files and directories of an application":                         constant(cluster.MaxStagedFiles),
		"Time that staged files wait for their submission":                       constant(int(cluster.UnsubmittedStagingLifetime.Minutes())),
		"Staging uploads at a time, of a user's clients and of each application": constant(service.ConcurrentUploads),

		"Stored bytes of a user":                                  constant[int64](server.DefaultStoredMB << 20),
		"Stored bytes of a user, in etcd without `--content-dir`": constant(server.DefaultStoredInEtcdMB << 20),
		"Records of a user":                                       constant(server.DefaultRecordsMB << 20),
		"Schedules of a user":                                     constant(server.DefaultSchedules),
		"Credentials of a user for Hadoop's clients":              constant(cluster.MaxCredentials),
		"Tokens and secrets in a launch's token file":             constant(hadooptoken.MaxEntries),
		"Runs of a user in a second":                              constant(server.DefaultRunsPerSecond),
		"Container sizes that a user waits for":                   constant(scheduler.MaxWaitingSizes),
		"Labels that a user waits for":                            constant(scheduler.MaxWaitingLabels),
		"Requests of a user that hold out for preferred nodes":    constant(scheduler.MaxHoldingOut),
		"Hosts and racks on a Hadoop master's blacklist":          constant(cluster.MaxBlacklist),
		"Asks of a user that wait with `relaxLocality` false":     constant(scheduler.MaxStrictAsks),
		"Finished applications":                                   constant(server.DefaultKeepFinished),
		"Bytes of finished applications":                          constant(server.DefaultKeepFinishedMB << 20),

		"Cron expression": atLimit(func(s *testServer, n int) reply {
			schedule := s.scheduleEverySecond("s", "true")
			schedule.IntervalMs, schedule.Cron = 0, fmt.Sprintf("%*s", n, "@yearly")
			return s.do("PUT", "/schedules/s", map[string]any{"schedule": schedule})
		}),
		"Instances of an application": submitting(func(s *sub, n int) { s.Instances = n }),
		"Attempts of an application":  submitting(func(s *sub, n int) { s.MaxAttempts = n }),
		"Tags of an application":      submitting(func(s *sub, n int) { s.Tags.Tag = generate(n, strconv.Itoa) }),
		"Tag":                         submitting(func(s *sub, n int) { s.Tags.Tag = []string{text(n)} }),
		"Name of an application":      submitting(func(s *sub, n int) { s.Name = text(n) }),
		"Command":                     submitting(func(s *sub, n int) { s.Launch.Commands.Command = text(n) }),
		"Variable, as `NAME=VALUE`":   submitting(func(s *sub, n int) { s.Launch.Environment["A"] = text(n - len("A=")) }),
		"Path of a file or local resource": submitting(func(s *sub, n int) {
			s.Launch.Files = api.Entries{strings.Repeat("d/", 500) + text(n-1000): ""}
		}),
		"Queue of an application": atLimit(func(s *testServer, n int) reply { // a paused schedule may name any queue
			schedule := s.scheduleEverySecond("paused", "true", inQueue(text(n)))
			schedule.Paused = true
			return s.putSchedule(schedule)
		}),
		"Preferred nodes and racks": submitting(func(s *sub, n int) { s.Locality.Nodes = generate(n, strconv.Itoa) }),

		"Asks in one heartbeat of a master": allocating(1<<20, emptyAsks),
		"Asks of an attempt":                allocating(1000, emptyAsks),
		"Preferred nodes and racks in the asks of an attempt": allocating(1000, func(n int) []api.Ask {
			asks := emptyAsks((n + 999) / 1000)
			for i := range asks {
				asks[i].Locality.Nodes = generate(min(n-i*1000, 1000), strconv.Itoa)
			}
			return asks
		}),
		"Launches and releases in one heartbeat": atLimit(func(s *testServer, n int) reply {
			s.registerNode("n1", 4096)
			id, call := s.submitMaster()
			call("register", nil).is(200)
			call("allocate", api.Allocate{Sequence: 1, Asks: asking(1)}).is(200)
			return call("allocate", api.Allocate{Sequence: 2, Releases: slices.Repeat([]string{containerOf(id, 2)}, n)})
		}),
		"Containers of one ask": allocating(1, func(n int) []api.Ask {
			return []api.Ask{{Total: n, Size: api.Size{MemoryMB: 1 << 20, VCores: 1}}}
		}),

		"One read of a log": func(s *testServer, l statedLimit) {
			s.AddNode(rmtest.Node{Name: "n1"})
			id := s.submit(fmt.Sprintf("head -c %d /dev/zero", l.value+1))
			s.awaitEnd(id, api.EndSucceeded)
			equal(s.t, "the bytes read", len(s.get(logPath(id, 1, "stdout")).body), l.value)
		},
		// The node's own tests pass these limits, at sizes that suit a test.
		"Each of stdout and stderr":                constant(node.DefaultMaxLogBytes),
		"Local resources of a container, unpacked": constant(node.DefaultMaxResourceBytes),
		"Processes and threads of a container":     constant(node.DefaultMaxProcesses),
		"Disk of a container":                      constant(node.DefaultMaxDiskBytes),
		"Files of a container":                     constant(node.DefaultMaxFiles),
		"Depth of a container's directories":       constant(disk.MaxDepth),
		"Content that a node caches":               constant(node.DefaultCacheBytes),
		"Entries in the archives of a container":   constant(node.MaxArchiveEntries),
	}
}
