package server

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/user"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/auth"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/fileutil"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/textfile"
)

func authConfig(cfg Config) (auth.Config, error) {
	groups := groupLookup(cfg.Groups)
	if cfg.SimpleAuth {
		return auth.Config{DefaultUser: "dr.who", SystemGroups: groups}, nil // Hadoop's name for a caller who gives none
	}
	token, err := loadToken(filepath.Join(cfg.DataDir, TokenFile))
	return auth.Config{ServerToken: token, DefaultUser: processUser(), SystemGroups: groups}, err
}

// loadToken reads the token, or makes one on the first start.
func loadToken(path string) (string, error) {
	text, err := textfile.Read(path)
	if errors.Is(err, fs.ErrNotExist) {
		token := rand.Text()
		return token, fileutil.WriteFile(path, []byte(token+"\n"))
	} else if err != nil {
		return "", fmt.Errorf("cannot read the token: %w", err)
	}
	const minLength = 16
	token := strings.TrimSpace(string(text))
	if len(token) < minLength {
		return "", fmt.Errorf("the token in %s has fewer than %d characters; delete the file to have a new one made", path, minLength)
	}
	return token, nil
}

// processUser names the user who started the server.
func processUser() string {
	if u, err := user.Current(); err == nil && !strings.ContainsAny(u.Username, " \t") {
		return u.Username
	}
	return strconv.Itoa(os.Getuid())
}

// groupLookup looks a user's groups up in listed, and then in the system, as Hadoop
// does. A user whom neither knows has none.
func groupLookup(listed map[string][]string) func(string) []string {
	return func(name string) []string {
		if groups, ok := listed[name]; ok {
			return groups
		}
		u, err := user.Lookup(name)
		if err != nil {
			return nil
		}
		ids, _ := u.GroupIds()
		var groups []string
		for _, id := range append([]string{u.Gid}, ids...) {
			if g, err := user.LookupGroupId(id); err == nil && !slices.Contains(groups, g.Name) {
				groups = append(groups, g.Name)
			}
		}
		return groups
	}
}
