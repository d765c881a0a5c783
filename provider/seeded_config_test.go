package provider_test

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/yarnform/terraform-provider-yarn/provider/internal/acctest"
	"github.com/yarnform/terraform-provider-yarn/provider/internal/tfutil"
	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

// attribute is one that the seeded test edits. Its first value is the one
// that a new block has.
type attribute struct {
	name   string
	values []attributeValue
	// replaces says that a new value, though not a new spelling, runs the job again.
	replaces bool
	// shown reads the value from a live application, and key from a queue's stored settings.
	shown func(api.App) string
	key   string
}

// attributeValue is one meaning, in all its spellings. An empty spelling leaves the attribute out.
// $LABEL is the job's label, and $MARK the command that counts its runs.
type attributeValue struct {
	// onServer is how the server shows the value. Of an application, "" is the server's choice.
	onServer  string
	spellings []string
}

func spelled(onServer string, spellings ...string) attributeValue {
	return attributeValue{onServer, spellings}
}

var leftOut = spelled("", "")

// The values of the command and wait_for attributes.
const (
	commandSleeps, commandSucceeds, commandFails = 0, 1, 2
	untilAccepted, untilRunning, untilFinished   = 0, 1, 2
)

// No value keeps a job from running, or ends it within the test.
var (
	lifetimeAttribute = attribute{name: "lifetime", shown: shownLifetime, values: []attributeValue{
		leftOut,
		spelled("2h0m0s", `"2h"`, `"120m"`, `"PT2H"`),
		spelled("1h30m0s", `"1.5h"`, `"1h30m"`, `"5400s"`),
		spelled("48h0m0s", `"2d"`, `"48h"`),
		spelled(tfutil.Unlimited, `"unlimited"`),
	}}

	jobAttributes = []attribute{
		{name: "command", replaces: true, values: []attributeValue{
			spelled("", `"$MARK; `+acctest.LongSleep+`"`), spelled("", `"$MARK"`), spelled("", `"$MARK; exit 3"`),
		}},
		{name: "name", replaces: true, values: []attributeValue{spelled("", `"report"`), spelled("", `"another report"`)}},
		{name: "type", replaces: true, values: []attributeValue{spelled("", "", `"YARN"`), spelled("", `"ETL"`)}},
		{name: "instances", replaces: true, values: []attributeValue{spelled("", "", "1"), spelled("", "2", `"2"`)}},
		{name: "memory_mb", replaces: true, values: []attributeValue{spelled("", "", "256"), spelled("", "100")}},
		{
			name: "environment", replaces: true,
			values: []attributeValue{spelled("", "", "{}", "{ A = null }"), spelled("", `{ A = "1" }`, "{ A = 1, B = null }")},
		},
		{name: "tags", replaces: true, values: []attributeValue{spelled("", "", "[]"), spelled("", `["a", "b"]`, `["B", "a"]`)}},
		{
			name: "triggers", replaces: true, values: []attributeValue{
				spelled("", "", "{}"), spelled("", "{ day = 1 }"), spelled("", "{ day = 2 }"),
			},
		},

		lifetimeAttribute,
		{name: "priority", shown: func(app api.App) string { return strconv.Itoa(int(app.Priority)) }, values: []attributeValue{
			leftOut, spelled("0", "0"), spelled("3", "3", `"3"`), spelled("7", "7"),
		}},
		timeoutAttribute("queue_timeout", api.QueueTime),
		timeoutAttribute("run_timeout", api.RunTime),
		{name: "grace_period", shown: func(app api.App) string { return shownSeconds(app.GraceSeconds) }, values: []attributeValue{
			leftOut, spelled("0", `"0s"`), spelled("2", `"2s"`, `"2000ms"`),
		}},
		{name: "adoption_key", values: []attributeValue{leftOut, spelled("", `"test/$LABEL"`, `"TEST/$LABEL"`)}},
		{name: "on_create_timeout", values: []attributeValue{spelled("", "", `"kill"`), spelled("", `"keep"`)}},
		{name: "wait_for", values: []attributeValue{spelled("", "", `"accepted"`), spelled("", `"running"`), spelled("", `"finished"`)}},
		{name: "timeouts", values: []attributeValue{
			spelled("", "", "{}"), spelled("", `{ create = "5m" }`, `{ create = "300s" }`), spelled("", `{ update = "4m" }`),
			spelled("", `{ delete = "unlimited" }`),
		}},
	}

	queueAttributes = []attribute{
		{
			name: "capacity", key: "capacity", values: []attributeValue{
				spelled("1w", `"1w"`, `"1.0w"`), spelled("2.5w", `"2.5w"`, `"2.50w"`), spelled("10", `"10%"`, `"10.0%"`),
			},
		},
		{
			name: "max_capacity", key: "maximum-capacity",
			values: []attributeValue{leftOut, spelled("80", `"80%"`, `"80.0%"`), spelled("100", `"100%"`)},
		},
		{name: "state", key: "state", values: []attributeValue{leftOut, spelled("RUNNING", `"RUNNING"`)}},
		{
			name: "max_parallel_apps", key: "max-parallel-apps",
			values: []attributeValue{leftOut, spelled("50", "50", `"50"`), spelled("60", "60")},
		},
		{
			name: "max_am_fraction", key: "maximum-am-resource-percent",
			values: []attributeValue{leftOut, spelled("0.3", "0.3", "0.30"), spelled("1", "1")},
		},
		{
			name: "default_application_priority", key: "default-application-priority",
			values: []attributeValue{leftOut, spelled("0", "0"), spelled("5", "5")},
		},
		{name: "default_lifetime", key: "default-application-lifetime", values: []attributeValue{
			leftOut, spelled("3600", `"1h"`, `"60m"`), spelled("86400", `"1d"`, `"PT24H"`), spelled("0", `"unlimited"`),
		}},
	}

	// timeoutResourceAttributes are those of a yarn_application_timeout, which must have a lifetime.
	timeoutResourceAttributes = []attribute{{name: "lifetime", shown: shownLifetime, values: lifetimeAttribute.values[1:]}}
)

func timeoutAttribute(name string, kind api.TimeoutType) attribute {
	return attribute{
		name:  name,
		shown: func(app api.App) string { return shownSeconds(app.Timeouts.Of(kind).TotalSeconds) },
		values: []attributeValue{
			leftOut, spelled("3600", `"1h"`, `"PT60M"`), spelled("7200", `"2h"`), spelled(tfutil.Unlimited, `"unlimited"`),
		},
	}
}

func shownSeconds(seconds *float64) string {
	if seconds == nil {
		return tfutil.Unlimited
	}
	return fmt.Sprint(*seconds)
}

func shownLifetime(app api.App) string {
	if at, ok := app.Timeouts.Of(api.Lifetime).Expiry(); ok {
		return at.Sub(time.UnixMilli(app.StartedTime)).String()
	}
	return tfutil.Unlimited
}

// choices holds the chosen value and spelling of each attribute of one block, by name.
type choices map[string]choice

type choice struct{ value, spelling int }

func (s choices) of(a attribute) attributeValue { return a.values[s[a.name].value] }

func (s choices) line(a attribute) string {
	switch text := s.of(a).spellings[s[a.name].spelling]; {
	case text == "":
		return ""
	case a.name == "timeouts": // a block
		return "timeouts " + text
	default:
		return a.name + " = " + text
	}
}

func (s choices) lines(attributes []attribute) []string {
	var lines []string
	for _, a := range attributes {
		if line := s.line(a); line != "" {
			lines = append(lines, line)
		}
	}
	return lines
}

// seededJob is a yarn_application, and what should have become of it.
type seededJob struct {
	label string
	// As configured. queue is a path, or "" for none.
	settings   choices
	queue      string
	byLeafName bool
	removed    bool
	// As of the last apply, before which applied is nil.
	applied  choices
	id       string
	liveIn   string // "" once it has ended
	marks    acctest.Marker
	wantRuns int
}

// runsAgain reports whether the next apply must submit the job.
func (j *seededJob) runsAgain() bool {
	return j.applied == nil || slices.ContainsFunc(jobAttributes, func(a attribute) bool {
		return a.replaces && j.applied[a.name].value != j.settings[a.name].value
	})
}

// meetsItsWait reports whether an apply that submits the job succeeds.
func (j *seededJob) meetsItsWait() bool {
	command, until := j.settings["command"].value, j.settings["wait_for"].value
	return until == untilAccepted || command == commandSucceeds || (command == commandSleeps && until != untilFinished)
}

func (j *seededJob) hcl() string {
	lines := append(j.settings.lines(jobAttributes), "depends_on = [yarn_queue_tree.all]")
	if _, name := api.SplitQueuePath(j.queue); j.byLeafName && j.queue != "" {
		lines = append(lines, fmt.Sprintf("queue = %q", name))
	} else if j.queue != "" {
		lines = append(lines, fmt.Sprintf("queue = yarn_queue_tree.all.queues[%q].path", j.queue))
	}
	body := strings.NewReplacer("$MARK", j.marks.Add(), "$LABEL", j.label).Replace(strings.Join(lines, "\n  "))
	return fmt.Sprintf("resource \"yarn_application\" %q {\n  %s\n}\n", j.label, body)
}

const defaultQueue = "root.default"

// seededConfig is a configuration that Terraform must be able to apply.
type seededConfig struct {
	queues map[string]choices // by path
	jobs   []*seededJob       // the removed ones too
	// timeoutResource is the yarn_application_timeout of someone else's application, or nil.
	timeoutResource choices
	theirID         string
}

func (c *seededConfig) hcl() string {
	var entries []string
	for _, queue := range c.paths() {
		entries = append(entries, fmt.Sprintf("  %q = { %s }", queue, strings.Join(c.queues[queue].lines(queueAttributes), ", ")))
	}
	hcl := acctest.TreeBlock("all", strings.Join(entries, "\n"), `timeouts { update = "2m" }`)
	for _, j := range c.present() {
		hcl += j.hcl()
	}
	if c.timeoutResource != nil {
		hcl += fmt.Sprintf("resource \"yarn_application_timeout\" \"theirs\" {\n  application_id = %q\n  %s\n}\n",
			c.theirID, c.timeoutResource.line(timeoutResourceAttributes[0]))
	}
	return hcl
}

func (c *seededConfig) paths() []string { return slices.Sorted(maps.Keys(c.queues)) }

func (c *seededConfig) children(parent string) []string {
	return slices.DeleteFunc(c.paths(), func(queue string) bool {
		above, _ := api.SplitQueuePath(queue)
		return above != parent
	})
}

func (c *seededConfig) leaves() []string {
	return slices.DeleteFunc(c.paths(), func(queue string) bool { return len(c.children(queue)) > 0 })
}

// idle reports whether a queue can be removed or given children: no job lives in it or names it.
func (c *seededConfig) idle(queue string) bool {
	return queue != defaultQueue && !slices.ContainsFunc(c.jobs, func(j *seededJob) bool {
		return j.liveIn == queue || (j.queue == queue && !j.removed)
	})
}

func (c *seededConfig) present() []*seededJob {
	return slices.DeleteFunc(slices.Clone(c.jobs), func(j *seededJob) bool { return j.removed })
}

func (c *seededConfig) live() []*seededJob {
	return slices.DeleteFunc(slices.Clone(c.jobs), func(j *seededJob) bool { return j.liveIn == "" })
}
