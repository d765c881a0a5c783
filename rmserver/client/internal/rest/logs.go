package rest

import (
	"context"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/client/internal/transport"
)

// Container picks a container from those of its attempt.
func (b Backend) Container(ctx context.Context, containerID string) (api.Container, error) {
	id, err := api.ParseContainerID(containerID)
	if err != nil {
		return api.Container{}, api.Errorf(api.CodeInvalid, "", "%v", err)
	}
	containers, err := b.Containers(ctx, id.Attempt.App.String(), id.Attempt.String())
	if err != nil {
		return api.Container{}, err
	}
	for _, container := range containers {
		if container.ID == id.String() {
			return container, nil
		}
	}
	return api.Container{}, api.Errorf(api.CodeNotFound, "", "%v has no container %v", id.Attempt.App, id)
}

// LogFiles lists a container's logs.
func (b Backend) LogFiles(ctx context.Context, containerID string) ([]api.LogFile, error) {
	list, err := transport.Get[api.LogFileList](ctx, b.conn, transport.Route("containers", containerID, "logs"), nil, "")
	if api.CodeOf(err) == api.CodeNoRoute {
		return b.streams(ctx, containerID)
	}
	return list.Files, err
}

// streams learns the sizes of the two logs that a server of 0.1.0 has by reading their last bytes.
func (b Backend) streams(ctx context.Context, containerID string) ([]api.LogFile, error) {
	var files []api.LogFile
	for _, name := range []string{api.Stderr, api.Stdout} {
		chunk, err := b.Log(ctx, containerID, name, -1, 1)
		if err != nil {
			return nil, err
		}
		files = append(files, api.LogFile{Name: name, Size: chunk.Size})
	}
	return files, nil
}
