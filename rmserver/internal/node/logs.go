package node

import (
	"context"
	"errors"
	"fmt"
	"io/fs"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/client/protocol"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/node/executor"
)

// maxLogReaders bounds the memory that answers to log requests take.
const maxLogReaders = 4

// sendLog answers a request once. If the answer is lost, the server asks again.
func (a *Agent) sendLog(ctx context.Context, r api.LogRequest) {
	ctx, cancel := context.WithTimeout(ctx, protocol.CallTimeout)
	defer cancel()
	select {
	case a.logReaders <- struct{}{}:
		defer func() { <-a.logReaders }()
	case <-ctx.Done():
		return
	}
	chunk, err := a.dir.ReadLogFile(r.ContainerID, r.Name, r.Offset, r.Limit)
	reply := api.LogReply{LogChunk: chunk}
	if errors.Is(err, executor.ErrNoSuchLogFile) {
		reply.Files, err = a.dir.LogFiles(r.ContainerID)
	}
	if errors.Is(err, fs.ErrNotExist) {
		reply.Missing = fmt.Sprintf("node %s has no logs of %s: it has not started there, or they have passed the node's retention",
			a.name, r.ContainerID)
	} else if err != nil {
		reply.Missing = fmt.Sprintf("node %s cannot read the log: %v", a.name, err)
	}
	if _, err := protocol.SendLog(a.name, r.ID, reply).Send(ctx, a.conn); err != nil {
		a.log.Debug("a log was not delivered", "container", r.ContainerID, "error", err)
	}
}
