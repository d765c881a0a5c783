package node

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"syscall"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/client/protocol"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/node/cache"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/node/disk"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/node/executor"
)

// minFetchAttempts are made of a request, however long each takes.
const minFetchAttempts = 3

// errTooLarge means that content does not fit on the node's disk.
var errTooLarge = errors.New("it is larger than the free space on the node's disk; make it smaller")

// fetchedLaunch is a launch whose large files are in the cache.
type fetchedLaunch struct {
	api.Launch
	cachedFiles, sharedResources map[string]string // as in [executor.Launch]
}

// launchFetch is the fetch of one container's launch.
type launchFetch struct {
	*launchFetcher
	container, user string
	releases        []func()
	cachedBytes     int64
}

func (f *launchFetch) release() {
	for _, release := range f.releases {
		release()
	}
}

func (f *launchFetch) run(ctx context.Context) (fetchedLaunch, error) {
	manifest, err := f.manifest(ctx)
	if err != nil {
		return fetchedLaunch{}, err
	}
	// Memory comes first. A launch that waited for it with files in the cache would hold disk that counts against no container.
	if size := manifest.Rest.Size + manifest.Secrets.Size; size > 0 {
		release, err := f.memory.Acquire(ctx, f.user, min(size, userLaunchBytes))
		if err != nil {
			return fetchedLaunch{}, err
		}
		f.releases = append(f.releases, release)
	}
	launch := fetchedLaunch{Launch: manifest.Launch, cachedFiles: map[string]string{}}
	for name, content := range manifest.Files {
		launch.cachedFiles[name], err = f.toCache(ctx, content)
		if err != nil {
			return fetchedLaunch{}, fmt.Errorf("the file %q: %w", name, err)
		}
	}
	launch.sharedResources, err = f.fetchStaged(ctx, manifest.Staged)
	if err != nil {
		return fetchedLaunch{}, err
	}
	err = f.addStoredParts(ctx, manifest, &launch.Launch)
	return launch, err
}

func (f *launchFetch) manifest(ctx context.Context) (api.LaunchManifest, error) {
	if err := f.requests.Acquire(ctx, 1); err != nil {
		return api.LaunchManifest{}, err
	}
	defer f.requests.Release(1)
	policy := protocol.Policy[api.LaunchManifest]{OnFailure: f.retryPolicy()}
	return protocol.LaunchManifest(f.node, f.container).Persist(ctx, f.conn, policy)
}

// addStoredParts completes launch with the manifest's Rest and Secrets.
func (f *launchFetch) addStoredParts(ctx context.Context, manifest api.LaunchManifest, launch *api.Launch) error {
	var part api.LaunchPart
	if manifest.Rest.Size > 0 {
		if err := f.fetchRest(ctx, manifest.Rest, &part); err != nil {
			return fmt.Errorf("its command, variables and small files: %w", err)
		}
		launch.Commands.Command, launch.Files, launch.LocalResources = part.Command, part.Files, api.LocalResources{}
	}
	if manifest.Secrets.Size > 0 {
		if err := f.fetchSecrets(ctx, manifest.Secrets, &part); err != nil {
			return fmt.Errorf("its secrets: %w", err)
		}
	}
	for name, r := range part.Resources {
		launch.LocalResources[name] = api.LocalResource(r)
	}
	if part.Secrets != nil {
		launch.Secrets = part.Secrets
	}
	launch.Hadoop = manifest.Hadoop
	if launch.Hadoop != nil && manifest.Secrets.Size > 0 {
		launch.Hadoop.Credentials, launch.Hadoop.ShuffleToken = part.Credentials, part.ShuffleToken
	}
	launch.Environment = api.Entries{}
	for _, layer := range []map[string]string{part.Environment, part.Secrets, manifest.Launch.Environment} {
		maps.Copy(launch.Environment, layer)
	}
	return nil
}

func (f *launchFetch) fetchRest(ctx context.Context, content api.Content, into *api.LaunchPart) error {
	path, err := f.toCache(ctx, content)
	if err != nil {
		return err
	}
	text, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	return json.Unmarshal(text, into)
}

// fetchSecrets goes past the cache, so that they never touch the disk.
func (f *launchFetch) fetchSecrets(ctx context.Context, content api.Content, into *api.LaunchPart) error {
	endTurn, err := f.downloads.Acquire(ctx, f.user, 1)
	if err != nil {
		return err
	}
	defer endTurn()
	var text bytes.Buffer
	rewind := func() error {
		text.Reset()
		return nil
	}
	if err := f.download(ctx, content, cache.NewDownload(content, &text, rewind)); err != nil {
		return err
	}
	return json.Unmarshal(text.Bytes(), into)
}

func (f *launchFetch) toCache(ctx context.Context, content api.Content) (string, error) {
	path, release, err := f.cache.Get(ctx, f.user, content, func(into *cache.Download) error {
		endTurn, err := f.downloads.Acquire(ctx, f.user, 1)
		if err != nil {
			return err
		}
		defer endTurn()
		if f.checkRoom(content) != nil {
			f.cache.DropUnused()
		}
		if err := f.checkRoom(content); err != nil {
			return err
		}
		return f.download(ctx, content, into)
	})
	if err == nil {
		f.releases = append(f.releases, release)
		f.cachedBytes += content.Size
	}
	return path, err
}

// checkRoom fails unless the node is still healthy with content on its disk. Otherwise the node would
// refuse the launch as its own fault, free the cache, and fetch the same again without end.
func (f *launchFetch) checkRoom(content api.Content) error {
	const roundingBytes = 64 << 10 // files take whole blocks
	dataDisk, _ := disk.Check(f.dataDir)
	room := dataDisk.Free.Bytes - int64(disk.Low)*dataDisk.Margin.Bytes - roundingBytes
	switch {
	case dataDisk.Level <= disk.Short:
	case content.Size <= room || dataDisk.Margin.Bytes == 0: // which a file system of no fixed size has
		return nil
	case f.cachedBytes+content.Size > dataDisk.Margin.Bytes:
		return errTooLarge
	}
	return fmt.Errorf("it is short of disk: %s", dataDisk.Shortage())
}

func (f *launchFetch) download(ctx context.Context, content api.Content, into *cache.Download) error {
	request := protocol.ContentRequest{Node: f.node, Container: f.container, Digest: content.Digest}
	return request.Download(ctx, f.conn, into, f.retryPolicy())
}

// retryPolicy returns the function that is told of one request's failures. That returns nil to try again, or the error to stop with.
func (f *launchFetch) retryPolicy() func(context.Context, error) error {
	failures, mismatches := 0, 0
	var firstFailure time.Time
	return func(_ context.Context, err error) error {
		if failures == 0 {
			firstFailure = time.Now()
		}
		failures++
		if errors.Is(err, cache.ErrMismatch) {
			mismatches++
		}
		_, ofOwnDisk := errors.AsType[*fs.PathError](err)
		switch {
		case ofOwnDisk, api.CodeOf(err) == api.CodeNotFound:
			return err
		case mismatches == minFetchAttempts:
			return fmt.Errorf("%w, so the server's copy is damaged", err)
		case failures >= minFetchAttempts && time.Since(firstFailure) >= f.retryTime:
			return err
		}
		return nil
	}
}

// fetchFailureCause says how a container ends whose launch could not be fetched. What the server lacks
// or cannot read would fail on any node. That has no cause, so it costs an attempt and is not tried for ever.
func fetchFailureCause(err error) api.StopCause {
	switch code := api.CodeOf(err); {
	case code == api.CodeNotFound, code == api.CodeInternal, errors.Is(err, cache.ErrMismatch):
		return ""
	case errors.Is(err, errOverBudget), errors.As(err, new(executor.ArchiveError)), errors.Is(err, syscall.ENAMETOOLONG):
		return ""
	case errors.Is(err, errTooLarge), errors.Is(err, executor.ErrNoRoom):
		return api.StopDisk
	}
	return api.StopNodeFault
}
