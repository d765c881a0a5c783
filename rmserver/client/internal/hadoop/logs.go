package hadoop

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/client/internal/transport"
)

// Hadoop's ResourceManager has no logs and forgets a container when it ends. Logs come
// from the NodeManager, and the instances of a plain command from its ApplicationMaster's log.

const (
	containerComplete = "COMPLETE"

	masterLog          = "master.log" // see master.sh
	masterLogBytes     = 64 << 20
	defaultLogBytes    = 4 << 20
	nodeRequestTimeout = 30 * time.Second // of one request to a NodeManager
)

var (
	instanceLaunched = regexp.MustCompile(`(?m)^(\S+) INFO Launching shell command on a new container\W+containerId=(\w+), ` +
		`yarnShellId=(\d+), containerNode=([^,]+), containerNodeURI=([^,]+), ` +
		`containerResourceMemory\D*(\d+), containerResourceVirtualCores\D*(\d+)`)
	instanceEnded = regexp.MustCompile(`(?m)^(\S+) \w+ ` +
		`(?:\S+ got container status for containerID|Container completed successfully\W+containerId)=` +
		`(\w+)(?:, state=COMPLETE, exitStatus=(-?\d+))?`)
)

// Containers remembers its answer, which spares each read of a log the search for its node.
func (b *Backend) Containers(ctx context.Context, appID, attemptID string) ([]api.Container, error) {
	containers, err := b.findContainers(ctx, appID, attemptID)
	known := make(map[string]api.Container, len(containers))
	for _, container := range containers {
		known[container.ID] = container
	}
	b.cache.containers.Store(&known)
	return containers, err
}

// findContainers returns the instances of a plain command. Of any other application,
// or when the AM's log is gone, it returns the AM's container and the containers that run.
func (b *Backend) findContainers(ctx context.Context, appID, attemptID string) ([]api.Container, error) {
	app, err := b.readApp(ctx, appID)
	if err != nil {
		return nil, err
	}
	if app.Hidden {
		return nil, errHidden(appID, "the containers")
	}
	attempts, err := b.rest.Attempts(ctx, appID)
	if err != nil {
		return nil, err
	}
	i := slices.IndexFunc(attempts, func(a api.Attempt) bool { return a.ID == attemptID })
	if i < 0 {
		return nil, api.Errorf(api.CodeNotFound, "", "%s has no attempt %s", appID, attemptID)
	}
	attempt := attempts[i]
	if attempt.ContainerID == "" {
		return nil, nil
	}
	master := api.Container{
		ID: attempt.ContainerID, State: containerComplete, NodeID: attempt.NodeID, LogURL: attempt.LogsLink,
		StartedTime: attempt.StartTime, FinishedTime: attempt.FinishedTime, ExitStatus: api.ExitAborted,
	}
	if app.plain {
		log, err := b.nodeLog(ctx, master, masterLog, 0, masterLogBytes)
		if err == nil {
			return b.instancesIn(ctx, string(log.Data), master)
		}
		if api.CodeOf(err) == api.CodeNotFound && attempt.FinishedTime == 0 {
			return nil, nil // the AM is starting
		}
	}
	if attempt.FinishedTime > 0 {
		return []api.Container{master}, nil
	}
	running, err := b.rest.Containers(ctx, appID, attemptID)
	slices.SortFunc(running, func(x, y api.Container) int { return cmp.Compare(x.ID, y.ID) })
	return running, err
}

// instancesIn reads the log of a DistributedShell AM. That log quotes what jobs
// print, so a node's address counts only if the ResourceManager lists it.
func (b *Backend) instancesIn(ctx context.Context, log string, master api.Container) ([]api.Container, error) {
	type node struct{ NodeHTTPAddress string }
	nodes, err := transport.Get[struct{ Node []node }](ctx, b.conn, "/nodes", nil, "nodes")
	if err != nil {
		return nil, err
	}
	millis := func(timestamp string) int64 {
		at, _ := api.ParseInstant(timestamp) // in the form that master.sh asks for
		return max(at.UnixMilli(), 1)
	}
	ends := map[string][]string{}
	for _, match := range instanceEnded.FindAllStringSubmatch(log, -1) {
		ends[match[2]] = match
	}
	codes := exitCodesIn(log)
	scheme, _, _ := strings.Cut(master.LogURL, "://")
	var instances []api.Container
	for _, match := range instanceLaunched.FindAllStringSubmatch(log, -1) {
		container := api.Container{
			ID: match[2], State: "RUNNING", Instance: int(parseDigits(match[3])), NodeID: match[4],
			AllocatedMB: parseDigits(match[6]), AllocatedVCores: parseDigits(match[7]), StartedTime: millis(match[1]),
		}
		if slices.Contains(nodes.Node, node{match[5]}) {
			container.LogURL = scheme + "://" + match[5] + "/node/containerlogs/" + container.ID
		}
		if end := ends[container.ID]; end != nil {
			container.State = containerComplete
			container.FinishedTime = millis(end[1])
			container.ExitStatus = cmp.Or(codes[container.Instance], int(parseDigits(end[3])))
		} else if master.FinishedTime > 0 {
			container.State = containerComplete
			container.FinishedTime = master.FinishedTime
			container.ExitStatus = api.ExitAborted
		}
		instances = append(instances, container)
	}
	return instances, nil
}

// Log finds the container's node, and reads the log from its NodeManager.
func (b *Backend) Log(ctx context.Context, containerID, name string, offset, limit int64) (api.LogChunk, error) {
	id, err := api.ParseContainerID(containerID)
	if err != nil {
		return api.LogChunk{}, api.Errorf(api.CodeInvalid, "", "%v", err)
	}
	limit = cmp.Or(max(limit, 0), defaultLogBytes)
	if known := b.cache.containers.Load(); known != nil && (*known)[containerID].ID != "" {
		return b.nodeLog(ctx, (*known)[containerID], name, offset, limit)
	}
	containers, err := b.Containers(ctx, id.Attempt.App.String(), id.Attempt.String())
	if err != nil {
		return api.LogChunk{}, err
	}
	if i := slices.IndexFunc(containers, func(container api.Container) bool { return container.ID == containerID }); i >= 0 {
		return b.nodeLog(ctx, containers[i], name, offset, limit)
	}
	return api.LogChunk{}, api.Errorf(api.CodeNotFound, "", "Hadoop does not say where %s ran; %s", containerID, yarnLogsHint(containerID))
}

func yarnLogsHint(containerID string) string { return "try yarn logs -containerId " + containerID }

// nodeLog reads a part of a log from the container's NodeManager.
func (b *Backend) nodeLog(ctx context.Context, container api.Container, name string, offset, limit int64) (api.LogChunk, error) {
	unreachable := func(cause any) error {
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if b.gatewayHidesNodes(ctx) {
			return api.Errorf(api.CodeNodeUnreachable, "", "logs are read from the nodes, whose addresses Knox or a similar "+
				"gateway hides; connect to the ResourceManager itself, or %s", yarnLogsHint(container.ID))
		}
		return api.Errorf(api.CodeNodeUnreachable, "", "node %s did not give the log: %v; %s",
			container.NodeID, cause, yarnLogsHint(container.ID))
	}
	node, err := url.Parse(container.LogURL)
	if err != nil || node.Host == "" {
		return api.LogChunk{}, unreachable("it has left the cluster")
	}
	// A node gives the start or the end of a log, and nothing between.
	query := url.Values{"size": {strconv.FormatInt(offset, 10)}}
	if offset >= 0 {
		query.Set("size", strconv.FormatInt(offset+min(limit, math.MaxInt64-offset), 10))
	}
	limited, cancel := context.WithTimeout(ctx, nodeRequestTimeout)
	defer cancel()
	address := node.Scheme + "://" + node.Host + "/ws/v1/node" + transport.Route("containers", container.ID, "logs", name)
	resp, err := b.conn.GetFromNode(limited, address, query)
	if err != nil {
		return api.LogChunk{}, unreachable(err)
	}
	defer resp.Body.Close()
	switch status := resp.StatusCode; {
	case status == http.StatusOK:
	case status == http.StatusNotFound && container.State != containerComplete:
		return api.LogChunk{}, nil // it has written nothing yet
	case status == http.StatusNotFound || status == http.StatusTemporaryRedirect:
		// A node redirects to a log server once the logs are aggregated.
		return api.LogChunk{}, api.Errorf(api.CodeNotFound, "", "node %s has no %s of %s; %s",
			container.NodeID, name, container.ID, yarnLogsHint(container.ID))
	default:
		return api.LogChunk{}, unreachable(b.conn.Refusal(resp))
	}
	chunk, err := unwrapLog(bufio.NewReader(resp.Body), offset, limit)
	if err != nil {
		return api.LogChunk{}, unreachable(err)
	}
	return chunk, nil
}

// unwrapLog takes a log out of the header and footer that a node puts round it.
func unwrapLog(r *bufio.Reader, offset, limit int64) (chunk api.LogChunk, err error) {
	for line := []byte(nil); string(line) != "LogContents:\n"; {
		line, err = r.ReadSlice('\n')
		if err != nil {
			return chunk, errors.New("its reply is not a log")
		}
		if length, ok := bytes.CutPrefix(line, []byte("LogLength:")); ok {
			chunk.Size = parseDigits(string(bytes.TrimSpace(length)))
		}
	}
	chunk.Offset = max(chunk.Size+offset, 0)
	if offset >= 0 {
		chunk.Offset = min(offset, chunk.Size)
		_, err = io.CopyN(io.Discard, r, chunk.Offset)
	}
	chunk.Data = make([]byte, min(limit, chunk.Size-chunk.Offset))
	if err == nil {
		_, err = io.ReadFull(r, chunk.Data)
	}
	if err != nil {
		return chunk, fmt.Errorf("the log breaks off: %w", err)
	}
	return chunk, nil
}
