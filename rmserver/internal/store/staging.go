package store

import (
	"errors"
	"fmt"
	"net/url"
	"strings"

	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/record"
)

func stagedKey(p record.StagedPath) string {
	return prefixStaged + appKey(p.App) + "/" + url.PathEscape(p.User) + "/" + p.Name
}

// parseStagedKey takes what follows the prefix.
func parseStagedKey(key string) (record.StagedPath, error) {
	parts := strings.SplitN(key, "/", 4)
	if len(parts) != 4 {
		return record.StagedPath{}, fmt.Errorf("the key %q is damaged", key)
	}
	app, appErr := parseAppKey(parts[0] + "/" + parts[1])
	user, userErr := url.PathUnescape(parts[2])
	return record.StagedPath{StagingDir: record.StagingDir{App: app, User: user}, Name: parts[3]}, errors.Join(appErr, userErr)
}

func (t table) writeStaged(b *record.Batch) error {
	var errs []error
	for _, p := range b.DeletedStaged {
		errs = append(errs, t.delete(stagedKey(p)))
	}
	for _, file := range b.Staged {
		errs = append(errs, t.put(stagedKey(file.StagedPath), file))
	}
	return errors.Join(errs...)
}

func (t table) loadStaged(b *record.Batch) error {
	return scan(t, prefixStaged, func(key string, file record.StagedFile) (err error) {
		file.StagedPath, err = parseStagedKey(key)
		b.Staged = append(b.Staged, file)
		return err
	})
}
