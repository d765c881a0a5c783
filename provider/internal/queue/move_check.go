package queue

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/queueconf"
)

// checkMoves refuses a rename that would stop half way, because the planned settings of a new queue keep
// an application out. It finds only refusals that are certain. The server has the last word on each move.
func (w writer) checkMoves(ctx context.Context, stored storedConf) error {
	moves, err := w.moves(ctx, stored)
	if err != nil || len(moves) == 0 {
		return err
	}
	planned := stored.props.With(w.change.request(stored))
	taken := map[string]int64{} // places, by queue
	var refused []string
	for _, m := range moves {
		to := plannedLeaf{planned, m.to}
		if err := cmp.Or(to.checkOpen(taken[m.to]), to.checkLabel(m.app), to.checkLifetime(m.app), w.checkSize(ctx, m.app, to)); err != nil {
			refused = append(refused, m.describeRefusal(err))
			continue
		}
		taken[m.to]++
	}
	if len(refused) == 0 {
		return nil
	}
	return checkErrorf("The renamed queue would refuse applications",
		"The rename does not start while the new queue cannot take these:\n%s\n\n"+
			"Let them end, or rename the queue with settings that admit them and tighten those in a later apply. "+
			"If a lifetime is the cause, shorten it in an apply of its own before the rename, or add max_lifetime after the rename.",
		bulletedRefusals(refused))
}

// plannedLeaf is a leaf as a change leaves it.
type plannedLeaf struct {
	props queueconf.Properties
	path  string
}

// inherited returns the leaf's value of a key, or else that of the nearest queue above it that has one.
func (l plannedLeaf) inherited(name string) string {
	for queue := l.path; queue != queueconf.Global; queue = queueconf.Parent(queue) {
		if value := l.props.Get(queue, name); value != "" {
			return value
		}
	}
	return ""
}

// limit is an inherited number, and 0 if there is none.
func (l plannedLeaf) limit(name string) int64 {
	n, _ := strconv.ParseInt(l.inherited(name), 10, 64)
	return n
}

// checkOpen refuses one more application after so many.
func (l plannedLeaf) checkOpen(taken int64) error {
	if l.props.Stopped(l.path) {
		return fmt.Errorf("queue %s is stopped", l.path)
	}
	if most, err := strconv.ParseInt(l.props.Get(l.path, queueconf.KeyMaxApplications), 10, 64); err == nil && most >= 0 && taken >= most {
		return fmt.Errorf("%s is %d", queueconf.Key(l.path, queueconf.KeyMaxApplications), most)
	}
	return nil
}

func (l plannedLeaf) checkLabel(app api.App) error {
	labels := queueconf.SplitList(cmp.Or(l.inherited(queueconf.KeyLabels), "*"))
	if app.NodeLabel == "" || slices.Contains(labels, "*") || slices.Contains(labels, app.NodeLabel) {
		return nil
	}
	return fmt.Errorf("queue %s may not use nodes labelled %q", l.path, app.NodeLabel)
}

func (l plannedLeaf) checkLifetime(app api.App) error {
	if app.Hidden {
		return nil
	}
	return queueconf.CheckMovedLifetime(queueconf.LifetimeOf(app), l.path, time.Duration(l.limit(queueconf.KeyMaxLifetime))*time.Second)
}

// checkSize goes by the mean of the application's containers or, if it has none, by its submission, which only rmserver keeps.
func (w writer) checkSize(ctx context.Context, app api.App, to plannedLeaf) error {
	largest := api.Size{MemoryMB: to.limit(queueconf.KeyMaxAllocationMB), VCores: to.limit(queueconf.KeyMaxAllocationVCores)}
	if largest == (api.Size{}) {
		return nil
	}
	if n := int64(app.RunningContainers); n > 0 {
		return queueconf.CheckMovedSize(api.Size{MemoryMB: app.AllocatedMB / n, VCores: app.AllocatedVCores / n}, to.path, largest)
	}
	if w.conn.IsHadoop(ctx) {
		return nil
	}
	submitted, _ := w.conn.Submission(ctx, app.ID) // a size that cannot be read is left to the move
	return queueconf.CheckMovedSize(submitted.Size, to.path, largest)
}
