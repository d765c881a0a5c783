package application

import "github.com/yarnform/terraform-provider-yarn/rmserver/api"

// goal is a value of wait_for.
type goal string

const (
	goalAccepted goal = "accepted"
	goalRunning  goal = "running"
	goalFinished goal = "finished"
)

// settledBy reports whether the wait is over, because the goal is met or can no longer be met.
func (g goal) settledBy(app api.App) bool { return app.State.Ended() || g.metBy(app) }

func (g goal) metBy(app api.App) bool {
	switch {
	case app.State.Ended() && g == goalAccepted:
		return app.EndReason != api.EndRejected
	case app.State.Ended():
		return app.FinalStatus == api.StatusSucceeded
	case app.State == api.AppRunning:
		return g != goalFinished
	}
	return app.State == api.AppAccepted && g == goalAccepted
}
