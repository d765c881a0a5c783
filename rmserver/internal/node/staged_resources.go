package node

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/node/cache"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/node/disk"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/node/executor"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/node/fetch"
)

// errOverBudget marks the failure of staged resources that together pass the limit of a container.
var errOverBudget = errors.New("its staged resources are too large")

// fetchStaged brings staged resources into the cache, and returns their [executor.Launch.SharedResources].
func (f *launchFetch) fetchStaged(ctx context.Context, staged map[string]api.StagedResource) (map[string]string, error) {
	paths := map[string]string{}
	var total disk.Usage
	for _, name := range slices.Sorted(maps.Keys(staged)) {
		tree, err := f.fetchStagedResource(ctx, staged[name])
		if err != nil {
			return nil, fmt.Errorf("the local resource %q: %w", name, err)
		}
		paths[name], total = tree.Path, total.Plus(tree.Size)
		if err := f.unpacker.Budget.Check(fetch.Budget{Bytes: total.Bytes, Entries: total.Files}); err != nil {
			return nil, fmt.Errorf("%w: %w", errOverBudget, err)
		}
	}
	return paths, nil
}

func (f *launchFetch) fetchStagedResource(ctx context.Context, r api.StagedResource) (cache.Tree, error) {
	if r.Type == api.ResourceFile {
		path, err := f.toCache(ctx, r.Content)
		return cache.Tree{Path: path, Size: disk.Usage{Bytes: r.Content.Size}}, err
	}
	archive := &stagedArchive{
		launch: f, download: &launchFetch{launchFetcher: f.launchFetcher, container: f.container, user: f.user},
		content: r.Content, Archive: fetch.Archive{FileName: r.FileName, Type: r.Type, Pattern: r.Pattern},
	}
	defer archive.drop()
	key, err := archive.treeKey(ctx)
	if err != nil {
		return cache.Tree{}, err
	}
	return f.toTree(ctx, key, func(into string) error { return archive.unpack(ctx, into) })
}

func (f *launchFetch) toTree(ctx context.Context, key string, build func(path string) error) (cache.Tree, error) {
	tree, release, err := f.cache.GetTree(ctx, f.user, key, build)
	if err == nil {
		f.releases = append(f.releases, release)
	}
	return tree, err
}

// stagedArchive is an archive that a launch needs unpacked. It is downloaded only if the cache lacks what is made of it.
type stagedArchive struct {
	fetch.Archive
	content          api.Content
	launch, download *launchFetch // download holds the archive itself, for a shorter time
}

// drop frees the archive. Later launches need only what has been made of it.
func (a *stagedArchive) drop() {
	if len(a.download.releases) > 0 {
		a.download.release()
		a.launch.cache.Drop(a.launch.user, a.content)
	}
}

// treeKey returns the key of the unpacked archive in the cache. A zip's is its fingerprint, because Spark packs
// the same jars anew, with new times, for each submission. The cache remembers the fingerprint too.
func (a *stagedArchive) treeKey(ctx context.Context) (string, error) {
	identity := fmt.Sprintf("%s %q", a.content.Digest, a.Archive)
	note, err := a.launch.toTree(ctx, "fingerprint of "+identity, func(path string) error {
		return a.read(ctx, func(file string) error {
			fingerprint, err := a.launch.unpacker.Fingerprint(ctx, file, a.Archive)
			if err != nil {
				return err
			}
			return os.WriteFile(path, []byte(fingerprint), 0o600)
		})
	})
	if err != nil {
		return "", err
	}
	fingerprint, err := os.ReadFile(note.Path)
	if len(fingerprint) == 0 {
		return "archive " + identity, err
	}
	return "zip " + string(fingerprint), err
}

func (a *stagedArchive) unpack(ctx context.Context, into string) error {
	return a.read(ctx, func(file string) error {
		err := a.launch.unpacker.Unpack(ctx, file, a.Archive, into)
		if !errors.Is(err, executor.ErrNoRoom) {
			return err
		}
		a.launch.cache.DropUnused()
		if err := disk.RemoveAll(into); err != nil {
			return err
		}
		return a.launch.unpacker.Unpack(ctx, file, a.Archive, into)
	})
}

// read calls use with the path of the archive, in one of its user's turns.
func (a *stagedArchive) read(ctx context.Context, use func(file string) error) error {
	file, err := a.download.toCache(ctx, a.content)
	if err != nil {
		return err
	}
	endTurn, err := a.launch.downloads.Acquire(ctx, a.launch.user, 1)
	if err != nil {
		return err
	}
	defer endTurn()
	return use(file)
}
