package node

import (
	"context"
	"log/slog"
	"slices"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/node/executor"
)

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
