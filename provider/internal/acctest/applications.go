package acctest

import (
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/rmtest"
)

// AppsNamed returns the applications of a name, the newest first.
func (h *Harness) AppsNamed(name string) []api.App {
	h.T.Helper()
	apps, err := h.Client.Apps(h.T.Context(), api.AppFilter{Name: name, User: h.HadoopUser})
	h.Must(err)
	return apps
}

// OnlyApp returns the application of a name, which must have been submitted exactly once.
func (h *Harness) OnlyApp(name string) api.App {
	h.T.Helper()
	apps := h.AppsNamed(name)
	if len(apps) != 1 {
		h.T.Fatalf("%d applications are named %s, want 1", len(apps), name)
	}
	return apps[0]
}

// SubmitOutside runs a command as someone who does not use Terraform would.
func (h *Harness) SubmitOutside(name, command string, edits ...func(*api.Submission)) string {
	h.T.Helper()
	issued, err := h.Client.NewApplication(h.T.Context())
	h.Must(err)
	s := api.Submission{
		ID: issued.ID, Name: name, Size: api.Size{MemoryMB: 256, VCores: 1}, Launch: api.Launch{Commands: api.Commands{Command: command}},
	}
	for _, edit := range edits {
		edit(&s)
	}
	h.Must(h.Client.Submit(h.T.Context(), s))
	return s.ID
}

// AwaitAppState waits until the application of a name is in a state.
func (h *Harness) AwaitAppState(name string, state api.AppState) {
	h.T.Helper()
	rmtest.Eventually(h.T, name+" is "+string(state), func() bool { return h.OnlyApp(name).State == state })
}

// KillOutside kills an application outside Terraform, and waits for its end.
func (h *Harness) KillOutside(name string) {
	h.T.Helper()
	_, err := h.Client.Kill(h.T.Context(), h.OnlyApp(name).ID)
	h.Must(err)
	rmtest.Eventually(h.T, name+" has ended", func() bool {
		apps := h.AppsNamed(name)
		return len(apps) == 0 || apps[0].State.Ended()
	})
}

// SetLifetimeOutside changes an application's lifetime outside Terraform.
func (h *Harness) SetLifetimeOutside(name string, lifetime time.Duration) {
	h.T.Helper()
	_, err := h.Client.SetTimeout(h.T.Context(), h.OnlyApp(name).ID, api.TimeoutSetting{
		Type: api.Lifetime, TotalSeconds: new(lifetime.Seconds()),
	})
	h.Must(err)
}

// ExpectLifetime checks the deadline on the server, to the millisecond. 0 stands for none.
func (h *Harness) ExpectLifetime(name string, want time.Duration) {
	h.T.Helper()
	app := h.OnlyApp(name)
	var got time.Duration
	if at, ok := app.Timeouts.Of(api.Lifetime).Expiry(); ok {
		got = at.Sub(time.UnixMilli(app.StartedTime))
	}
	if got != want {
		h.T.Errorf("the lifetime of %s is %v, want %v", name, got, want)
	}
}

// ExpiryAfter is the expiry_time that a lifetime should give.
func (h *Harness) ExpiryAfter(name string, lifetime time.Duration) string {
	h.T.Helper()
	return time.UnixMilli(h.OnlyApp(name).StartedTime).Add(lifetime).UTC().Format("2006-01-02T15:04:05.000Z07:00")
}

// ExpectEnd checks that an application has ended for a reason.
func (h *Harness) ExpectEnd(name string, want api.EndReason) {
	h.T.Helper()
	if app := h.OnlyApp(name); !app.State.Ended() || app.EndReason != want {
		h.T.Errorf("%s is %s with the end reason %q, want %s", name, app.State, app.EndReason, want)
	}
}

// ExpectRuns checks how many applications of a name were submitted.
func (h *Harness) ExpectRuns(name string, want int) {
	h.T.Helper()
	if got := len(h.AppsNamed(name)); got != want {
		h.T.Errorf("%s was submitted %d times, want %d", name, got, want)
	}
}

// WithMemory is an edit for [Harness.SubmitOutside] that sets the memory.
func WithMemory(mb int64) func(*api.Submission) {
	return func(s *api.Submission) { s.Size.MemoryMB = mb }
}

// MasterIn is an edit for [Harness.SubmitOutside] that declares an ApplicationMaster and sets the queue.
func MasterIn(queue string) func(*api.Submission) {
	return func(s *api.Submission) { s.Master, s.Queue = true, queue }
}

// InQueue is an edit for [Harness.SubmitOutside] that sets the queue.
func InQueue(queue string) func(*api.Submission) { return func(s *api.Submission) { s.Queue = queue } }
