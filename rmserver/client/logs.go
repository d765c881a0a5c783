package client

import (
	"context"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/client/internal/failure"
)

// Containers returns an attempt's containers, the ended ones too.
//
// Hadoop forgets a worker when it ends. Such a one is listed, without its times, size and exit status,
// if the cluster's log server has its logs, or if it is a Spark, Flink or MapReduce job's and this
// client has seen it run or finds it in the first 64 MiB of the master's log.
func (c *Client) Containers(ctx context.Context, appID, attemptID string) ([]api.Container, error) {
	server, err := c.server(ctx)
	if err != nil {
		return nil, err
	}
	return server.Containers(ctx, appID, attemptID)
}

// Container returns one container. On Hadoop it also finds one that [Client.Containers]
// does not list, by asking every node for its logs.
func (c *Client) Container(ctx context.Context, id string) (api.Container, error) {
	server, err := c.server(ctx)
	if err != nil {
		return api.Container{}, err
	}
	return server.Container(ctx, id)
}

// LogFiles returns a container's log files, by name: those in its <LOG_DIR>, or on rmserver, if it has none there,
// [api.Stderr] and [api.Stdout]. A container that has not started may have none.
func (c *Client) LogFiles(ctx context.Context, containerID string) ([]api.LogFile, error) {
	server, err := c.server(ctx)
	if err != nil {
		return nil, err
	}
	return server.LogFiles(ctx, containerID)
}

// Log returns at most limit bytes of one of the [Client.LogFiles] from offset, which counts from the
// end if it is negative. A limit of 0 or less takes the server's, 4 MiB. The error for a name that
// the container does not have lists those that it has, and satisfies [api.IsNoSuchLogFile].
// While a container runs, a stdout or stderr that it lacks is empty.
//
// On Hadoop the container's NodeManager is asked, and then the log server, which has the aggregated logs.
func (c *Client) Log(ctx context.Context, containerID, name string, offset, limit int64) (api.LogChunk, error) {
	if err := api.ValidateLogName(name); err != nil {
		return api.LogChunk{}, api.Errorf(api.CodeInvalid, "", "%v", err)
	}
	server, err := c.server(ctx)
	if err != nil {
		return api.LogChunk{}, err
	}
	return server.Log(ctx, containerID, name, offset, limit)
}

// Failure looks for the exception of a failed Spark, Flink or MapReduce job, in its diagnostics and at the
// end of its master's logs. Of any other application it returns only the diagnostics.
//
// The error says why a log could not be read. The result holds what is known without that log.
func (c *Client) Failure(ctx context.Context, app api.App) (api.Failure, error) {
	return failure.Explain(app, func(name string) (string, error) {
		attempts, err := c.Attempts(ctx, app.ID)
		if err != nil || len(attempts) == 0 || attempts[len(attempts)-1].ContainerID == "" {
			return "", err
		}
		const tailBytes = 4 << 20
		chunk, err := c.Log(ctx, attempts[len(attempts)-1].ContainerID, name, -tailBytes, tailBytes)
		return string(chunk.Data), err
	})
}
