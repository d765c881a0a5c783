package cli

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

// Scripts parse what this file prints, so it matches Hadoop's output byte for byte.
// The conformance suite compares the two.

// allStates are in the order in which Hadoop lists them.
var allStates = []api.AppState{
	api.AppNew, api.AppNewSaving, api.AppSubmitted, api.AppAccepted, api.AppRunning, api.AppFinished, api.AppFailed, api.AppKilled,
}

var liveStates = []api.AppState{api.AppSubmitted, api.AppAccepted, api.AppRunning}

func listApplications(ctx context.Context, s *session, f applicationFlags) error {
	states, err := parseStates(f.states)
	if err != nil {
		return err
	}
	types, tags := sortedSet(f.types, strings.ToUpper), sortedSet(f.tags, strings.Clone)
	apps, err := s.Apps(ctx, api.AppFilter{States: states, Types: types, Tags: tags})
	if err != nil {
		return err
	}
	s.out.result(appsJSON(apps), func() {
		s.out.printf("Total number of applications (application-types: [%s], states: [%s] and tags: [%s]):%d\n",
			join(types, ", "), join(states, ", "), join(tags, ", "), len(apps))
		const row = "%30s\t%20s\t%20s\t%10s\t%10s\t%18s\t%18s\t%15s\t%35s\n"
		s.out.printf(row, "Application-Id", "Application-Name", "Application-Type", "User", "Queue",
			"State", "Final-State", "Progress", "Tracking-URL")
		for _, app := range apps {
			s.out.printf(row, app.ID, app.Name, app.Type, app.User, app.Queue,
				app.State, app.FinalStatus, formatProgress(app), cmp.Or(app.TrackingURL, notAvailable))
		}
	})
	return nil
}

func parseStates(names []string) ([]api.AppState, error) {
	names = sortedSet(names, strings.ToUpper)
	for _, name := range names {
		if name != "ALL" && !slices.Contains(allStates, api.AppState(name)) {
			return nil, usagef("-appStates: %q is not a state; give ALL, or some of %s", name, join(allStates, ","))
		}
	}
	if len(names) == 0 {
		return liveStates, nil
	}
	return slices.DeleteFunc(slices.Clone(allStates), func(state api.AppState) bool {
		return !slices.Contains(names, "ALL") && !slices.Contains(names, string(state))
	}), nil
}

// sortedSet returns the values that are not blank, normalized, sorted and without duplicates.
func sortedSet(values []string, normalize func(string) string) (set []string) {
	for _, value := range values {
		value = strings.TrimSpace(value)
		if value != "" {
			set = append(set, normalize(value))
		}
	}
	slices.Sort(set)
	return slices.Compact(set)
}

func join[Word ~string](words []Word, separator string) string {
	texts := make([]string, len(words))
	for i, word := range words {
		texts[i] = string(word)
	}
	return strings.Join(texts, separator)
}

const notAvailable = "N/A"

func formatProgress(app api.App) string {
	return strconv.FormatFloat(math.RoundToEven(app.Progress*100)/100, 'f', -1, 64) + "%"
}

func showApplication(ctx context.Context, s *session, id string) error {
	app, err := s.App(ctx, id)
	if api.CodeOf(err) == api.CodeNotFound {
		s.out.textf("Application with id '%s' doesn't exist in RM or Timeline Server.\n", id)
	}
	if err != nil {
		return err
	}
	s.out.result(appJSON(app), func() { printReport(s.out, app) })
	return nil
}

func printReport(out *printer, app api.App) {
	const defaultPartition, usage = "<DEFAULT_PARTITION>", "%d MB-seconds, %d vcore-seconds"
	host, port := notAvailable, "-1"
	if at := strings.LastIndexByte(app.AMRPCAddress, ':'); at >= 0 {
		host, port = app.AMRPCAddress[:at], app.AMRPCAddress[at+1:]
	}
	field := func(name string, value any) { out.printf("\t%s : %s\n", name, fmt.Sprint(value)) }

	out.printf("Application Report : \n")
	field("Application-Id", app.ID)
	field("Application-Name", app.Name)
	field("Application-Type", app.Type)
	field("User", app.User)
	field("Queue", app.Queue)
	field("Application Priority", app.Priority)
	var started, finished any = app.StartedTime, app.FinishedTime
	if app.Hidden {
		started, finished = notAvailable, notAvailable
	}
	field("Start-Time", started)
	field("Finish-Time", finished)
	field("Progress", formatProgress(app))
	field("State", app.State)
	field("Final-State", app.FinalStatus)
	field("Tracking-URL", cmp.Or(app.TrackingURL, notAvailable))
	field("RPC Port", port)
	field("AM Host", host)
	field("Aggregate Resource Allocation", fmt.Sprintf(usage, app.MemorySeconds, app.VCoreSeconds))
	field("Aggregate Resource Preempted", fmt.Sprintf(usage, app.PreemptedMemorySeconds, app.PreemptedVCoreSeconds))
	field("Log Aggregation Status", cmp.Or(app.LogAggregation, notAvailable))
	// Later lines start at the margin, as Hadoop's do, so none can be mistaken for a field.
	first, rest, _ := strings.Cut(app.Diagnostics, "\n")
	field("Diagnostics", first)
	out.lines(rest)
	field("Unmanaged Application", app.Unmanaged)
	field("Application Node Label Expression", cmp.Or(app.NodeLabel, defaultPartition))
	field("AM container Node Label Expression", cmp.Or(app.AMNodeLabel, defaultPartition))
	for _, t := range app.Timeouts.Timeout {
		out.printf("\tTimeoutType : %s\tExpiryTime : %s\tRemainingTime : %dseconds\n", t.Type, t.ExpiryTime, t.RemainingSeconds)
	}
	out.printf("\n")
}
