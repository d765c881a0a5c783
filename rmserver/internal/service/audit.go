package service

import (
	"context"
	"log/slog"
	"maps"
	"reflect"
	"slices"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/auth"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/cluster"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/manager"
)

// auditFields is what an audit line may say of something, and nil if that does not
// exist. It holds no secret.
type auditFields map[string]any

// auditTarget is something that an operation changes. snapshot runs in the manager's
// loop, so it only copies, and fields does the rest.
type auditTarget[Snapshot any] struct {
	name     string
	snapshot func(*cluster.Cluster) Snapshot
	fields   func(Snapshot) auditFields
}

// runAudited runs a command, and writes the audit line for what it did to its target.
func runAudited[Reply, Snapshot any](
	ctx context.Context, s *Service, caller *auth.Caller, action string, target auditTarget[Snapshot], command cluster.Command[Reply],
) (Reply, error) {
	snapshots, err := manager.Do(s.manager, cluster.WithSnapshots(target.snapshot, command))
	if err == nil {
		s.audit(ctx, caller, action, target.name, target.fields(snapshots.Before), target.fields(snapshots.After))
	}
	return snapshots.Reply, err
}

// audit writes one line with the fields that differ, and none if none do. Call it
// when the change is durable, and before the operation returns. No line may be left
// out, so it then delays a user who writes them too fast.
func (s *Service) audit(ctx context.Context, caller *auth.Caller, action, target string, before, after auditFields) {
	oldValues, newValues := before.differentFrom(after), after.differentFrom(before)
	if len(oldValues)+len(newValues) == 0 {
		return
	}
	line := slog.NewRecord(time.Now(), slog.LevelInfo, "audit", 0)
	line.AddAttrs(
		slog.Any("who", caller),
		slog.String("action", action),
		slog.String("target", target),
		slog.GroupAttrs("before", oldValues...),
		slog.GroupAttrs("after", newValues...),
	)
	// The handler is called directly, so that no log level can suppress the line.
	if err := s.cfg.Audit.Handle(ctx, line); err != nil {
		s.cfg.Log.Error("cannot write to the audit log, so the line follows here", "error", err)
		_ = s.cfg.Log.Handler().Handle(ctx, line)
	}
	s.paceAudit(caller, slices.Concat(oldValues, newValues))
}

// differentFrom returns the fields that have another value in other. If other is nil,
// as on a creation or a deletion, it leaves out those with a zero value.
func (f auditFields) differentFrom(other auditFields) []slog.Attr {
	var attrs []slog.Attr
	for _, name := range slices.Sorted(maps.Keys(f)) {
		value := f[name]
		if !reflect.DeepEqual(value, other[name]) && (other != nil || !reflect.ValueOf(value).IsZero()) {
			attrs = append(attrs, slog.Any(name, value))
		}
	}
	return attrs
}
