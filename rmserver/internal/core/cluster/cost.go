package cluster

import (
	"maps"
	"slices"

	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/record"
)

// cost is what something adds to its user's [account].
type cost struct {
	recordBytes int64 // in memory, and in the store
	diskBytes   int64 // only in the store
	contents    []record.Content
	loadedBytes int64 // the StoredBytes of an AM's launches
	schedules   int
}

// What each object takes besides its texts, roughly, in the cluster and its replica together.
const (
	appBytes        = 4096
	attemptBytes    = 256
	waitBytes       = 128
	askBytes        = 1024
	eventBytes      = 256
	containerBytes  = 256
	scheduleBytes   = 512
	stagedFileBytes = 512
	listItemBytes   = 16
)

// scheduleWeight multiplies a schedule's record, which may be written again every second.
const scheduleWeight = 16

func listBytes(lists ...[]string) (n int64) {
	for _, list := range lists {
		for _, item := range list {
			n += listItemBytes + int64(len(item))
		}
	}
	return n
}

func specBytes(spec *record.Spec) int64 {
	texts := len(spec.Name) + len(spec.Type) + len(spec.Queue) + len(spec.Label) + len(spec.MasterLabel)
	return int64(texts) + listBytes(spec.Tags, spec.Locality.Nodes, spec.Locality.Racks) + spec.Launch.InlineBytes()
}

// appCost is the cost of an application as it is submitted.
func appCost(spec *record.Spec) cost {
	return cost{recordBytes: appBytes + specBytes(spec), contents: spec.Launch.Contents()}
}

func scheduleCost(s *record.ScheduleSettings) cost {
	bytes := scheduleBytes + int64(len(s.Cron)) + specBytes(s.Spec)
	return cost{recordBytes: scheduleWeight * bytes, contents: s.Spec.Launch.Contents(), schedules: 1}
}

func endedAttemptCost(attempt *record.Attempt) cost {
	return cost{recordBytes: int64(attemptBytes + len(attempt.Waits)*waitBytes + len(attempt.Outcome.Diagnostics))}
}

func endedContainerCost(ctr *record.Container) cost {
	return cost{diskBytes: int64(containerBytes + len(ctr.Diagnostics))}
}

func asksCost(asks ...record.Ask) (c cost) {
	for _, ask := range asks {
		c.recordBytes += askBytes + listBytes(ask.Locality.Nodes, ask.Locality.Racks)
		if ask.Hadoop != nil {
			c.recordBytes += listBytes(slices.Collect(maps.Keys(ask.Hadoop.Places)))
		}
	}
	return c
}

// demandCost is the cost of all that an attempt asks for.
func demandCost(asks []record.Ask, blacklist []string) cost {
	return cost{recordBytes: asksCost(asks...).recordBytes + listBytes(blacklist)}
}

func eventsCost(events ...Event) (c cost) {
	for _, e := range events {
		c.recordBytes += int64(eventBytes + len(e.Diagnostics))
	}
	return c
}

func launchCost(launch *record.Launch) cost {
	if launch == nil {
		return cost{}
	}
	return cost{recordBytes: launch.InlineBytes(), contents: launch.Contents(), loadedBytes: launch.StoredBytes()}
}

func (c cost) plus(other cost) cost {
	return cost{
		recordBytes: c.recordBytes + other.recordBytes, diskBytes: c.diskBytes + other.diskBytes,
		contents: append(c.contents, other.contents...), loadedBytes: c.loadedBytes + other.loadedBytes,
		schedules: c.schedules + other.schedules,
	}
}

// bytes is what counts against an ApplicationMaster's allowance. Staged resources
// do not, since all of a job's workers refer to the one copy that is stored already.
func (c cost) bytes() int64 { return c.recordBytes + c.diskBytes + c.loadedBytes }

// chargeEnded charges the record of an attempt or a container that has ended. It is taken off when the application finishes.
func (a *app) chargeEnded(c cost, sign int) {
	a.endedCost.recordBytes += int64(sign) * c.recordBytes
	a.endedCost.diskBytes += int64(sign) * c.diskBytes
	a.account.charge(c, sign)
}

// chargeAM charges an ask, a launch or an event of the application's ApplicationMaster.
func (a *app) chargeAM(c cost, sign int) {
	a.amBytes += int64(sign) * c.bytes()
	a.account.charge(c, sign)
}

// setLaunch replaces what an ApplicationMaster has ordered for a container. nil drops it.
func (ctr *container) setLaunch(launch *record.Launch) {
	ctr.app.chargeAM(launchCost(ctr.Launch), -1)
	ctr.Launch = launch
	ctr.app.chargeAM(launchCost(launch), 1)
}

// chargeAttempts charges the attempts of an application that is being recovered.
func (a *app) chargeAttempts() {
	for i := range a.Attempts {
		attempt := &a.Attempts[i]
		a.chargeAM(demandCost(attempt.Asks, attempt.Blacklist), 1)
		if attempt.Outcome != nil {
			a.chargeEnded(endedAttemptCost(attempt), 1)
		}
	}
}

// chargeContainer charges a container of an application that is being recovered.
func (a *app) chargeContainer(ctr *record.Container) {
	if ctr.Finished == 0 {
		a.chargeAM(launchCost(ctr.Launch), 1)
		return
	}
	a.chargeEnded(endedContainerCost(ctr), 1)
	if a.spec.Master && !ctr.Master {
		a.rememberWorker(ctr)
	}
}
