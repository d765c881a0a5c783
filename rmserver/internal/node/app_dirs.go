package node

import (
	"cmp"
	"context"
	"log/slog"
	"maps"
	"slices"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/node/disk"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/node/executor"
	"github.com/yarnform/terraform-provider-yarn/rmserver/retry"
)

// retainedFirst is how long the [retentionCleaner] has to end a shortage before a live application loses files.
const retainedFirst = 2 * time.Second

// appDirCleaner removes the directories of applications that have ended. Each heartbeat names the
// applications that have a directory and no container, and its reply says which of them have ended.
// Both state a condition, so no restart of the agent or the server leaves a directory behind.
type appDirCleaner struct {
	dir   executor.Dir
	inUse func() map[api.AppID]bool
	log   *slog.Logger
	ended chan []string
}

func newAppDirCleaner(dir executor.Dir, inUse func() map[api.AppID]bool, log *slog.Logger) *appDirCleaner {
	return &appDirCleaner{dir: dir, inUse: inUse, log: log, ended: make(chan []string, 1)}
}

// idle returns the applications for a heartbeat.
func (c *appDirCleaner) idle() (ids []string) {
	apps := c.dir.AppDirs()
	if len(apps) == 0 {
		return nil
	}
	inUse := c.inUse()
	for _, app := range apps {
		if !inUse[app] && len(ids) < maxReports {
			ids = append(ids, app.String())
		}
	}
	return ids
}

// remove does not wait for the disk. What it drops while a removal is under way, a later reply names again.
func (c *appDirCleaner) remove(ended []string) {
	if len(ended) == 0 {
		return
	}
	select {
	case c.ended <- ended:
	default:
	}
}

func (c *appDirCleaner) run(ctx context.Context) {
	var failed []string // logged once, and tried again after every heartbeat
	for {
		select {
		case <-ctx.Done():
			return
		case ended := <-c.ended:
			logged := failed
			failed = nil
			for _, id := range ended {
				app, err := api.ParseAppID(id)
				if err == nil {
					err = c.dir.RemoveAppDir(app)
				}
				if err == nil {
					continue
				}
				failed = append(failed, id)
				if !slices.Contains(logged, id) {
					c.log.Warn("cannot remove the directory of an ended application", "application", id, "error", err)
				}
			}
		}
	}
}

// watchSpace frees the LOCAL_DIRS of idle applications when a file system stays short. They count against no
// container, and an unhealthy node starts none, so an application that waits for this node would hold them for ever.
func (c *appDirCleaner) watchSpace(ctx context.Context, path string) {
	var shortSince time.Time // or when it was last freed
	for range retry.Every(healthInterval).Attempts(ctx) {
		f, _ := disk.Check(path)
		switch {
		case f.Level > disk.Low:
			shortSince = time.Time{}
		case shortSince.IsZero():
			if f.Level <= disk.Short {
				shortSince = time.Now()
			}
		case time.Since(shortSince) < retainedFirst:
		case time.Since(shortSince) < logsGrace && len(c.inUse()) > 0: // the supervisor may yet stop the cause
		default:
			c.freeIdle(path)
			shortSince = time.Now()
		}
	}
}

// freeIdle deletes the largest first. It leaves a margin's worth, since freeing that would help little.
func (c *appDirCleaner) freeIdle(path string) {
	f, _ := disk.Check(path)
	held := map[api.AppID]int64{}
	var total int64
	for _, app := range c.dir.AppDirs() {
		if c.inUse()[app] {
			continue
		}
		if tree := c.dir.MeasureLocalDir(app); tree.Device == f.Device() {
			held[app] = f.Scarce(tree.Usage)
			total += held[app]
		}
	}
	largestFirst := func(a, b api.AppID) int { return cmp.Compare(held[b], held[a]) }
	for _, app := range slices.SortedFunc(maps.Keys(held), largestFirst) {
		if now, _ := disk.Check(path); now.Level > disk.Low || total <= f.Scarce(f.Margin) {
			return
		}
		total -= held[app]
		if c.inUse()[app] {
			continue
		}
		c.log.Warn("the disk is short, so an application without a container loses its LOCAL_DIRS", "application", app)
		if err := c.dir.RemoveLocalDir(app); err != nil {
			c.log.Warn("cannot remove the LOCAL_DIRS of an application", "application", app, "error", err)
		}
	}
}

// apps returns the applications that have a container on the node that has not ended.
func (r *reconciler) apps() map[api.AppID]bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	apps := map[api.AppID]bool{}
	for text, ctr := range r.containers {
		if !ctr.status.HasEnded() {
			id, _ := api.ParseContainerID(text)
			apps[id.Attempt.App] = true
		}
	}
	return apps
}
