package application

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/yarnform/terraform-provider-yarn/provider/internal/tfutil"
	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

// goal is a value of wait_for.
type goal string

const (
	goalAccepted goal = "accepted"
	goalRunning  goal = "running"
	goalFinished goal = "finished"
)

// settledBy reports whether the wait is over, for better or worse.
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

// Polling starts fast, for short jobs, and slows down.
const (
	firstPoll   = 20 * time.Millisecond
	slowestPoll = time.Second
)

// await reads an application until done says so, the server refuses or ctx
// ends, and returns the last report that it had. It sits out an outage: giving
// up would taint a job that is doing well, and so run it twice.
func (c *Connection) await(ctx context.Context, id string, done func(api.App) bool) (api.App, error) {
	var last api.App
	for pause := firstPoll; ; pause = min(pause*3/2, slowestPoll) {
		app, err := c.App(ctx, id)
		if tfutil.IsRefusal(err) {
			return last, err
		}
		if err == nil {
			last = app
			if done(app) {
				return last, nil
			}
		}
		select {
		case <-ctx.Done():
			return last, ctx.Err()
		case <-time.After(pause):
		}
	}
}

// noNodeTimeout gives a larger node, which may be restarting or made by the same apply, time to join.
const noNodeTimeout = 15 * time.Second

var errFitsNoNode = errors.New("the application is too large for any node")

// awaitGoal is [Connection.await] for wait_for. It gives up on an application that no wait would help.
func (c *Connection) awaitGoal(ctx context.Context, id string, g goal) (api.App, error) {
	lastFitted := time.Now()
	app, err := c.await(ctx, id, func(app api.App) bool {
		if app.WaitReason != api.ReasonTooLarge {
			lastFitted = time.Now()
		}
		return g.settledBy(app) || time.Since(lastFitted) > noNodeTimeout
	})
	if err == nil && !g.settledBy(app) {
		err = errFitsNoNode
	}
	return app, err
}

// awaitEnd returns once an application has ended or been forgotten.
func (c *Connection) awaitEnd(ctx context.Context, id string) error {
	_, err := c.await(ctx, id, func(app api.App) bool { return app.State.Ended() })
	if api.CodeOf(err) == api.CodeNotFound {
		return nil
	}
	return err
}

// killAndAwait ends an application. One that has ended or is forgotten is no error.
func (c *Connection) killAndAwait(ctx context.Context, id string) error {
	state, err := c.Kill(ctx, id)
	switch {
	case state.Ended() || api.CodeOf(err) == api.CodeNotFound:
		return nil
	case err != nil:
		return err
	}
	return c.awaitEnd(ctx, id)
}

// How much of stderr an error shows, and how long the reads for it may take.
const (
	stderrBytes    = 4096
	stderrLines    = 20
	explainTimeout = 15 * time.Second
)

// explain says in paragraphs what became of an application, for the error of a
// wait. It leaves out what it cannot read.
func (c *Connection) explain(ctx context.Context, app api.App, censor redactor) []string {
	ctx, cancel := context.WithTimeout(ctx, explainTimeout)
	defer cancel()

	var paragraphs []string
	var diagnosis api.Diagnosis
	if !app.State.Ended() {
		diagnosis, _ = c.Diagnosis(ctx, app.ID)
	}
	// The diagnostics of a waiting application repeat its diagnosis.
	if text := printable(censor.redact(app.Diagnostics, 0)); text != "" && (diagnosis.Reason == "" || !strings.Contains(text, diagnosis.Message)) {
		paragraphs = append(paragraphs, "Diagnostics: "+text)
	}
	if diagnosis.Reason != "" {
		paragraphs = append(paragraphs, describeDiagnosis(diagnosis))
	}
	if tail := c.stderrTail(ctx, app.ID, censor); tail != "" {
		paragraphs = append(paragraphs, tail)
	}
	return paragraphs
}

func describeDiagnosis(d api.Diagnosis) string {
	lines := []string{fmt.Sprintf("Why it waits: %s. %s %s", d.Reason, tfutil.Sentence(d.Message), tfutil.Sentence(d.Remedy)), "", "  queue:   " + d.Queue}
	if s := d.Shortfall; s != nil && s.Used >= 0 {
		lines = append(lines, fmt.Sprintf("  short:   %s (asked %d, used %d, limit %d)", s.Resource, s.Asked, s.Used, s.Limit))
	}
	if d.Setting != "" {
		lines = append(lines, "  setting: "+d.Setting)
	}
	for _, b := range d.Blockers {
		lines = append(lines, fmt.Sprintf("  held by: %s (%q of %s), %s, deadline %s",
			b.ApplicationID, b.Name, b.User, b.Held, deadlineIn(api.Timeout{ExpiryTime: b.ExpiryTime})))
	}
	return printable(strings.Join(lines, "\n"))
}

// stderrTail returns the end of stderr of the last attempt's most telling
// container, or "" if there is none.
func (c *Connection) stderrTail(ctx context.Context, id string, censor redactor) string {
	attempts, err := c.Attempts(ctx, id)
	if err != nil || len(attempts) == 0 {
		return ""
	}
	containers, err := c.Containers(ctx, id, attempts[len(attempts)-1].ID)
	if err != nil || len(containers) == 0 {
		return ""
	}
	// The lowest-numbered failure comes first, since it also gives the exit code.
	rank := func(k api.Container) int {
		if k.ExitStatus > 0 {
			return 0
		}
		return 1
	}
	culprit := slices.MinFunc(containers, func(a, b api.Container) int {
		return cmp.Or(cmp.Compare(rank(a), rank(b)), cmp.Compare(a.Instance, b.Instance), cmp.Compare(a.ID, b.ID))
	})
	if censor.secretsUnknown {
		return fmt.Sprintf("The stderr of %s is not shown: an earlier apply gave the application its secrets, so this one cannot tell what to hide.", culprit.ID)
	}
	size := int64(stderrBytes + censor.longest())
	chunk, err := c.Log(ctx, culprit.ID, api.Stderr, -size, size)
	text := printable(censor.redact(string(chunk.Data), max(len(chunk.Data)-stderrBytes, 0)))
	if err != nil || text == "" {
		return ""
	}
	lines := strings.Split(text, "\n")
	lines = lines[max(len(lines)-stderrLines, 0):]
	// Terraform does not re-wrap a line that is indented.
	return fmt.Sprintf("The end of stderr of %s:\n\n  %s", culprit.ID, strings.Join(lines, "\n  "))
}

// printable makes a process's output fit for a diagnostic. The plugin protocol
// carries only valid UTF-8, and a terminal would obey control characters.
func printable(text string) string {
	return strings.TrimSpace(strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return -1
		}
		return r
	}, strings.ToValidUTF8(text, "\uFFFD")))
}
