package cluster

import (
	"cmp"
	"fmt"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/record"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/refusal"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/scheduler"
)

// Budgets bound what each user's live applications and schedules may cost the others.
// 0 is no bound. What is submitted as an administrator is neither bound nor counted.
//
// A budget refuses only growth. So a user who is over one, because it was lowered, loses nothing.
type Budgets struct {
	// StoredBytes bounds a user's records and content. Content counts once, however many records refer to it.
	StoredBytes int64
	// RecordBytes bounds the records that the cluster also holds in memory.
	RecordBytes int64
	Schedules   int
	// RunsPerSecond bounds submissions and the runs of schedules together, over [runBurstSeconds].
	RunsPerSecond int
}

const (
	// runBurstSeconds is how many seconds' worth of runs a user may start at once.
	runBurstSeconds = 60
	// bytesPerRun makes a large record count as several runs, so that the rate also bounds the bytes written.
	bytesPerRun = 32 << 10
)

// account is what one user holds. That of an administrator is nil, and counts nothing.
type account struct {
	user    string
	budgets *Budgets

	recordBytes int64
	diskBytes   int64                  // of content, and of the records that are only in the store
	references  map[record.Content]int // how many records refer to each
	schedules   int

	// recentRuns, in thousandths of a run, is as of lastRun. It drains at the allowed rate.
	recentRuns, lastRun int64
}

// accountOf returns the account that a submission is charged to, and opens it if need be.
func (c *Cluster) accountOf(spec *record.Spec) *account {
	if spec.Admin {
		return nil
	}
	if c.accounts[spec.User] == nil {
		c.accounts[spec.User] = c.newAccount(spec.User)
	}
	return c.accounts[spec.User]
}

func (c *Cluster) newAccount(user string) *account {
	return &account{user: user, budgets: &c.opts.Budgets, references: map[record.Content]int{}}
}

// charge adds a cost to the account or, with a sign of -1, takes it off.
func (u *account) charge(cost cost, sign int) {
	if u == nil {
		return
	}
	u.recordBytes += int64(sign) * cost.recordBytes
	u.diskBytes += int64(sign) * cost.diskBytes
	u.schedules += sign * cost.schedules
	for _, content := range cost.contents {
		before := u.references[content]
		u.references[content] += sign
		switch {
		case before == 0:
			u.diskBytes += content.Size
		case before+sign == 0:
			u.diskBytes -= content.Size
			delete(u.references, content)
		}
	}
}

// check refuses a change that would take the account past a budget, or further past it.
// The replaced cost must have been charged.
func (u *account) check(added, replaced cost) error {
	if u == nil {
		return nil
	}
	records := added.recordBytes - replaced.recordBytes
	stored, storedBefore := records+u.contentGrowth(added.contents, replaced.contents), u.recordBytes+u.diskBytes
	switch b := u.budgets; {
	case exceeds(u.schedules, added.schedules-replaced.schedules, b.Schedules):
		return refusal.Errorf(api.CodeOverBudget, refusal.ScheduleBudget,
			"user %s has reached the budget for a user's schedules (%d of %d); delete %d to make room",
			u.user, u.schedules, b.Schedules, u.schedules-b.Schedules+1)
	case exceeds(u.recordBytes, records, b.RecordBytes):
		return u.overBytes(refusal.RecordBudget, u.recordBytes, records, b.RecordBytes)
	case exceeds(storedBefore, stored, b.StoredBytes):
		return u.overBytes(refusal.StoredBudget, storedBefore, stored, b.StoredBytes)
	}
	return nil
}

func exceeds[N int | int64](held, growth, budget N) bool {
	return budget > 0 && growth > 0 && held+growth > budget
}

// contentGrowth returns the size of the content that the user would gain, less that which no record would refer to.
func (u *account) contentGrowth(added, replaced []record.Content) (growth int64) {
	seen := map[record.Content]bool{}
	for _, content := range added {
		if !seen[content] && u.references[content] == 0 {
			growth += content.Size
		}
		seen[content] = true
	}
	for _, content := range replaced {
		if !seen[content] && u.references[content] == 1 {
			growth -= content.Size
		}
	}
	return growth
}

func (u *account) overBytes(budget refusal.Subject, held, growth, limit int64) error {
	remedy := "wait for applications to end, kill some, or delete schedules"
	if growth > limit {
		remedy = "send less"
	}
	return refusal.Errorf(api.CodeOverBudget, budget,
		"user %s holds %s and this needs %s more, but the budget for a user's %s is %s; %s",
		u.user, byteSize(held), byteSize(growth), budget, byteSize(limit), remedy)
}

func byteSize(n int64) string {
	switch {
	case n < 1<<20:
		return fmt.Sprintf("%d KiB", (n+1023)>>10)
	case n%(1<<20) == 0:
		return fmt.Sprintf("%d MiB", n>>20)
	}
	return fmt.Sprintf("%.2f MiB", float64(n)/(1<<20))
}

// runsAfter returns what recentRuns would be if an application of that cost started now.
func (u *account) runsAfter(now int64, cost cost) int64 {
	var left int64
	if elapsedMs := now - u.lastRun; elapsedMs >= 0 && elapsedMs < runBurstSeconds*1000 { // the clock may have been set back
		left = max(u.recentRuns-elapsedMs*int64(u.budgets.RunsPerSecond), 0)
	}
	return left + 1000*(1+cost.recordBytes/bytesPerRun)
}

func (u *account) checkRate(now int64, cost cost) error {
	if u.budgets.RunsPerSecond == 0 {
		return nil
	}
	rate := int64(u.budgets.RunsPerSecond)
	excess := u.runsAfter(now, cost) - rate*runBurstSeconds*1000
	if excess <= 0 {
		return nil
	}
	err := refusal.Errorf(api.CodeRateLimited, refusal.RunBudget,
		"user %s starts applications faster than the budget of %d a second, and %d at once; "+
			"submit more slowly, or let schedules fire less often", u.user, rate, rate*runBurstSeconds)
	err.RetryAfterMs = (excess + rate - 1) / rate
	return err
}

func (u *account) countRun(now int64, cost cost) {
	if u != nil {
		u.recentRuns, u.lastRun = u.runsAfter(now, cost), now
	}
}

// checkAccepts checks that an admitted application is within its queue's maximum and its user's budgets.
func (c *Cluster) checkAccepts(now int64, r *record.App, spec *record.Spec) error {
	if err := cmp.Or(c.checkSpace(), c.checkQueueAccepts(r.Queue, spec, false), c.checkStaged(spec, &spec.Launch)); err != nil {
		return err
	}
	if spec.Admin {
		return nil
	}
	account, added := c.accountOf(spec), appCost(spec)
	first := scheduler.AskSpec{Size: r.Size.Vector(), Label: r.FirstLabel()}
	return cmp.Or(account.check(added, cost{}), c.sched.CheckVariety(spec.User, first), account.checkRate(now, added))
}

func (c *Cluster) checkQueueAccepts(queue string, spec *record.Spec, moving bool) error {
	if err := c.sched.CheckAccepts(queue, spec.User, moving); err != nil || spec.Admin {
		return err
	}
	return c.sched.CheckLeavesPlaces(queue, spec.User)
}

// BudgetOf returns the user whose budgets bind a live application, if any do.
func (c *Cluster) BudgetOf(id api.AppID) (user string, bound bool) {
	if a := c.apps[id]; a != nil && a.account != nil {
		return a.User, true
	}
	return "", false
}

// CheckContent refuses a request's content if it would take a user past the budget of stored bytes, so that
// the caller need not write it first. The command that refers to the content checks again. inFlight is that
// content and that of the user's concurrent requests. replaces names the schedule that the content is for, if any.
func (c *Cluster) CheckContent(user string, contents, inFlight []record.Content, replaces string) error {
	account := c.accounts[user]
	if account == nil {
		account = c.newAccount(user)
	}
	var replaced []record.Content
	if s := c.schedules[replaces]; s != nil && s.account == account {
		replaced = s.Contents()
	}
	growth := account.contentGrowth(contents, replaced)
	held := account.recordBytes + account.diskBytes + account.contentGrowth(inFlight, replaced) - growth
	if budget := account.budgets.StoredBytes; exceeds(held, growth, budget) {
		return account.overBytes(refusal.StoredBudget, held, growth, budget)
	}
	return nil
}
