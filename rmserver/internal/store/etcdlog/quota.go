package etcdlog

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	pb "go.etcd.io/etcd/api/v3/etcdserverpb"
	"go.etcd.io/etcd/api/v3/v3rpc/rpctypes"
	clientv3 "go.etcd.io/etcd/client/v3"
)

// Once etcd's file reaches its quota, etcd raises the alarm NOSPACE, and then refuses every put and every
// new lease. Compaction frees pages inside the file, and only defragmentation makes the file smaller.
//
// Any user may read the sizes. Only root may defragment. From etcd 3.7 on, and in late patches
// of 3.5 and 3.6, only root may compact or disarm an alarm as well.

const (
	defaultQuota = 2 << 30
	// scrapeInterval is how often the quota is read from the metrics of an etcd whose status lacks it.
	scrapeInterval = 10 * time.Second
	// defragmentPause is the least time between two defragmentations, each of which stops a member for a while.
	defragmentPause = 5 * time.Second
	// maintenanceTimeout bounds a compaction or a defragmentation.
	maintenanceTimeout = 5 * time.Minute
)

// usage is what a member of etcd says about its size, which counts the keys of all its users.
type usage struct {
	quota, file, inUse int64
	revision           int64
	alarm              bool
}

// fragmented reports whether defragmenting would win back a good part of the quota.
func (u usage) fragmented() bool { return u.file-u.inUse > u.quota/8 }

// maintenance is what a log remembers of its work on etcd as a whole.
type maintenance struct {
	scrapedQuota int64
	scrapedAt    time.Time

	entryRefused bool // the last term ended because an entry did not fit

	compactedTo      int64
	compactionDenied bool

	defragmentedAt time.Time // or tried to
	reclaimedTo    int64     // the revision at which all space was last reclaimed
}

func (l *Log) measure(ctx context.Context) (usage, error) {
	// The client's own Status would connect and log in anew each time.
	client := clientv3.RetryMaintenanceClient(l.client, l.client.ActiveConnection())
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	var status *pb.StatusResponse
	err := l.retryRequest(ctx, func(ctx context.Context) (err error) {
		status, err = client.Status(ctx, &pb.StatusRequest{})
		return err
	})
	if err != nil {
		return usage{}, err
	}
	u := usage{quota: status.DbSizeQuota, file: status.DbSize, inUse: status.DbSizeInUse, revision: status.Header.Revision}
	u.alarm = slices.ContainsFunc(status.Errors, func(e string) bool { return strings.Contains(e, pb.AlarmType_NOSPACE.String()) })
	if u.quota <= 0 { // before etcd 3.6
		u.quota = l.quotaFromMetrics(ctx)
	}
	return u, nil
}

// quotaFromMetrics returns the last quota that a member's metrics gave, or etcd's default.
func (l *Log) quotaFromMetrics(ctx context.Context) int64 {
	if time.Since(l.scrapedAt) >= scrapeInterval {
		l.scrapedAt = time.Now()
		for _, endpoint := range l.client.Endpoints() {
			if quota := l.scrapeQuota(ctx, endpoint); quota > 0 {
				l.scrapedQuota = quota
				break
			}
		}
	}
	return cmp.Or(l.scrapedQuota, defaultQuota)
}

// scrapeQuota returns 0 if the member does not give its quota.
func (l *Log) scrapeQuota(ctx context.Context, endpoint string) int64 {
	ctx, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, endpoint+"/metrics", nil)
	if err != nil {
		return 0
	}
	reply, err := l.metricsTransport.RoundTrip(request)
	if err != nil {
		return 0
	}
	defer reply.Body.Close()
	for lines := bufio.NewScanner(reply.Body); lines.Scan(); {
		if value, found := strings.CutPrefix(lines.Text(), "etcd_server_quota_backend_bytes "); found {
			quota, _ := strconv.ParseFloat(value, 64)
			return int64(quota)
		}
	}
	return 0
}

// compact has etcd forget what was deleted or overwritten before a revision, and waits until it has.
func (l *Log) compact(ctx context.Context, revision int64) {
	if l.cfg.NoCompact || revision <= l.compactedTo {
		return
	}
	compactCtx, cancel := context.WithTimeout(ctx, maintenanceTimeout)
	defer cancel()
	_, err := l.client.Compact(compactCtx, revision, clientv3.WithCompactPhysical())
	denied := errors.Is(err, rpctypes.ErrPermissionDenied)
	switch {
	case err == nil, errors.Is(err, rpctypes.ErrCompacted):
		l.compactedTo = revision
	case denied && !l.compactionDenied:
		l.log.Warn("this etcd lets only root compact, and without compaction it fills up; " +
			"give the server's user the role root, or give etcd --auto-compaction-retention and the server --etcd-no-compact")
	case !denied && ctx.Err() == nil:
		l.log.Warn("cannot compact etcd's history", "error", err)
	}
	l.compactionDenied = denied
}

// defragment shrinks the file of each member in turn, and reports whether it did.
func (l *Log) defragment(ctx context.Context) bool {
	if time.Since(l.defragmentedAt) < defragmentPause {
		return false
	}
	defer func() { l.defragmentedAt = time.Now() }()
	ctx, cancel := context.WithTimeout(ctx, maintenanceTimeout)
	defer cancel()
	all := true
	for _, endpoint := range l.client.Endpoints() {
		err := l.defragmentMember(ctx, endpoint)
		if err == nil {
			l.log.Info("defragmented etcd, which was near its quota", "member", endpoint)
		}
		all = all && err == nil
	}
	return all
}

func (l *Log) defragmentMember(ctx context.Context, endpoint string) error {
	// A member that is down must not hold the others up for as long as a defragmentation may take.
	statusCtx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	if _, err := l.client.Status(statusCtx, endpoint); err != nil {
		return err
	}
	_, err := l.client.Defragment(ctx, endpoint)
	return err
}

// clearAlarm does what this user may to end the alarm NOSPACE, and reports whether etcd then takes writes.
// While other data keeps etcd full, it defragments again only after something was deleted.
func (l *Log) clearAlarm(ctx context.Context) bool {
	u, err := l.measure(ctx)
	if err == nil && u.alarm && (u.revision != l.reclaimedTo || u.fragmented()) {
		l.compact(ctx, u.revision)
		if l.defragment(ctx) {
			l.reclaimedTo = u.revision
		}
		u, err = l.measure(ctx)
	}
	if err == nil && u.alarm && u.file < u.quota-u.quota/32 {
		l.disarm(ctx)
	}
	return l.probe(ctx) == nil
}

// disarm leaves any other kind of alarm as it is.
func (l *Log) disarm(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	raised, err := l.client.AlarmList(ctx)
	if err != nil {
		return
	}
	for _, alarm := range raised.Alarms {
		if alarm.Alarm != pb.AlarmType_NOSPACE {
			continue
		}
		if _, err := l.client.AlarmDisarm(ctx, &clientv3.AlarmMember{MemberID: alarm.MemberID, Alarm: alarm.Alarm}); err == nil {
			l.log.Info("disarmed etcd's alarm NOSPACE")
		}
	}
}

// probe makes a write that leaves nothing behind.
func (l *Log) probe(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	lease, err := l.client.Grant(ctx, int64(minLease/time.Second))
	if err == nil {
		_, err = l.client.Revoke(ctx, lease.ID)
	}
	return err
}
