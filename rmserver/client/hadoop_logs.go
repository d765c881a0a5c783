package client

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
// from the NodeManager, and the instances of a plain command from its master's log.

const (
	containerComplete = "COMPLETE"

	masterLog       = "master.log" // see hadoop_master.sh
	masterLogBytes  = 64 << 20
	defaultLogBytes = 4 << 20
	nodeLimit       = 30 * time.Second // of one request to a NodeManager
)

var (
	instanceLaunched = regexp.MustCompile(`(?m)^(\S+) INFO Launching shell command on a new container\W+containerId=(\w+), ` +
		`yarnShellId=(\d+), containerNode=([^,]+), containerNodeURI=([^,]+), containerResourceMemory\D*(\d+), containerResourceVirtualCores\D*(\d+)`)
	instanceEnded = regexp.MustCompile(`(?m)^(\S+) \w+ (?:\S+ got container status for containerID|Container completed successfully\W+containerId)=` +
		`(\w+)(?:, state=COMPLETE, exitStatus=(-?\d+))?`)
)

// hadoopContainers remembers its answer, which spares each read of a log the search for its node.
func (c *Client) hadoopContainers(ctx context.Context, appID, attemptID string) ([]api.Container, error) {
	containers, err := c.findContainers(ctx, appID, attemptID)
	known := make(map[string]api.Container, len(containers))
	for _, k := range containers {
		known[k.ID] = k
	}
	c.recent.containers.Store(&known)
	return containers, err
}

// findContainers returns the instances of a plain command. Of any other application,
// or when the master's log is gone, it returns the master and the containers that run.
func (c *Client) findContainers(ctx context.Context, appID, attemptID string) ([]api.Container, error) {
	app, err := c.readApp(ctx, appID)
	if err != nil {
		return nil, err
	}
	attempts, err := c.Attempts(ctx, appID)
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
		log, err := c.nodeLog(ctx, master, masterLog, 0, masterLogBytes)
		if err == nil {
			return c.instancesIn(ctx, string(log.Data), master)
		}
		if api.CodeOf(err) == api.CodeNotFound && attempt.FinishedTime == 0 {
			return nil, nil // the master is starting
		}
	}
	if attempt.FinishedTime > 0 {
		return []api.Container{master}, nil
	}
	running, err := c.listContainers(ctx, appID, attemptID)
	slices.SortFunc(running, func(a, b api.Container) int { return cmp.Compare(a.ID, b.ID) })
	return running, err
}

// instancesIn reads the log of a DistributedShell master. That log quotes what jobs
// print, so a node's address counts only if the ResourceManager lists it.
func (c *Client) instancesIn(ctx context.Context, log string, master api.Container) ([]api.Container, error) {
	type node struct{ NodeHTTPAddress string }
	nodes, err := transport.Get[struct{ Node []node }](ctx, c.conn, "/nodes", nil, "nodes")
	if err != nil {
		return nil, err
	}
	millis := func(instant string) int64 {
		at, _ := api.ParseInstant(instant) // in the form that hadoop_master.sh asks for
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
		k := api.Container{
			ID: match[2], State: "RUNNING", Instance: int(digits(match[3])), NodeID: match[4],
			AllocatedMB: digits(match[6]), AllocatedVCores: digits(match[7]), StartedTime: millis(match[1]),
		}
		if slices.Contains(nodes.Node, node{match[5]}) {
			k.LogURL = scheme + "://" + match[5] + "/node/containerlogs/" + k.ID
		}
		if end := ends[k.ID]; end != nil {
			k.State, k.FinishedTime, k.ExitStatus = containerComplete, millis(end[1]), cmp.Or(codes[k.Instance], int(digits(end[3])))
		} else if master.FinishedTime > 0 {
			k.State, k.FinishedTime, k.ExitStatus = containerComplete, master.FinishedTime, api.ExitAborted
		}
		instances = append(instances, k)
	}
	return instances, nil
}

func (c *Client) hadoopLog(ctx context.Context, containerID, name string, offset, limit int64) (api.LogChunk, error) {
	id, err := api.ParseContainerID(containerID)
	if err != nil {
		return api.LogChunk{}, api.Errorf(api.CodeInvalid, "", "%v", err)
	}
	limit = cmp.Or(limit, defaultLogBytes)
	if known := c.recent.containers.Load(); known != nil && (*known)[containerID].ID != "" {
		return c.nodeLog(ctx, (*known)[containerID], name, offset, limit)
	}
	containers, err := c.Containers(ctx, id.Attempt.App.String(), id.Attempt.String())
	if err != nil {
		return api.LogChunk{}, err
	}
	if i := slices.IndexFunc(containers, func(k api.Container) bool { return k.ID == containerID }); i >= 0 {
		return c.nodeLog(ctx, containers[i], name, offset, limit)
	}
	return api.LogChunk{}, api.Errorf(api.CodeNotFound, "", "Hadoop does not say where %s ran; %s", containerID, askYarnLogs(containerID))
}

func askYarnLogs(containerID string) string { return "try yarn logs -containerId " + containerID }

// nodeLog reads a part of a log from the container's NodeManager.
func (c *Client) nodeLog(ctx context.Context, k api.Container, name string, offset, limit int64) (api.LogChunk, error) {
	unreachable := func(cause any) error {
		return cmp.Or(ctx.Err(), error(api.Errorf(api.CodeNodeUnreachable, "", "node %s did not give the log: %v; %s", k.NodeID, cause, askYarnLogs(k.ID))))
	}
	node, err := url.Parse(k.LogURL)
	if err != nil || node.Host == "" {
		return api.LogChunk{}, unreachable("it has left the cluster")
	}
	// A node gives the start or the end of a log, and nothing between.
	query := url.Values{"size": {strconv.FormatInt(offset, 10)}}
	if offset >= 0 {
		query.Set("size", strconv.FormatInt(offset+min(limit, math.MaxInt64-offset), 10))
	}
	limited, cancel := context.WithTimeout(ctx, nodeLimit)
	defer cancel()
	address := node.Scheme + "://" + node.Host + "/ws/v1/node" + transport.Route("containers", k.ID, "logs", name)
	resp, err := c.conn.GetFromNode(limited, address, query)
	if err != nil {
		return api.LogChunk{}, unreachable(err)
	}
	defer resp.Body.Close()
	switch status := resp.StatusCode; {
	case status == http.StatusOK:
	case status == http.StatusNotFound && k.State != containerComplete:
		return api.LogChunk{}, nil // it has written nothing yet
	case status == http.StatusNotFound || status == http.StatusTemporaryRedirect: // to a log server, once the logs are aggregated
		return api.LogChunk{}, api.Errorf(api.CodeNotFound, "", "node %s has no %s of %s; %s", k.NodeID, name, k.ID, askYarnLogs(k.ID))
	default:
		return api.LogChunk{}, unreachable(c.conn.Refusal(resp))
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
		if line, err = r.ReadSlice('\n'); err != nil {
			return chunk, errors.New("its reply is not a log")
		}
		if length, ok := bytes.CutPrefix(line, []byte("LogLength:")); ok {
			chunk.Size = digits(string(bytes.TrimSpace(length)))
		}
	}
	if chunk.Offset = max(chunk.Size+offset, 0); offset >= 0 {
		chunk.Offset = min(offset, chunk.Size)
		_, err = io.CopyN(io.Discard, r, chunk.Offset)
	}
	if chunk.Data = make([]byte, min(limit, chunk.Size-chunk.Offset)); err == nil {
		_, err = io.ReadFull(r, chunk.Data)
	}
	if err != nil {
		return chunk, fmt.Errorf("the log breaks off: %w", err)
	}
	return chunk, nil
}
