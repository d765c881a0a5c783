package kerberos

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/jcmturner/gokrb5/v8/config"
)

const (
	standardKrb5Conf = "/etc/krb5.conf"
	standardEnctypes = "aes256-cts-hmac-sha1-96 aes128-cts-hmac-sha1-96 " +
		"aes256-cts-hmac-sha384-192 aes128-cts-hmac-sha256-128 arcfour-hmac-md5"
	// maxIncludeDepth ends a cycle of files that include each other.
	maxIncludeDepth = 8
)

// includedName matches the files that includedir reads, which leaves out an editor's backups.
var includedName = regexp.MustCompile(`^([\w-]+|[^.].*\.conf)$`)

// krb5Conf is the machine's configuration of Kerberos.
type krb5Conf struct {
	*config.Config
	defaultCache string
}

// readKrb5Conf reads a list of files as MIT Kerberos does. The library's parser follows no
// include, keeps one section of each name, and refuses values that today's systems ship
// with. So it is given one plain text, with only the settings that matter here.
func readKrb5Conf(files string) (krb5Conf, error) {
	sections, found := krb5Sections{}, false
	for _, file := range filepath.SplitList(cmp.Or(files, standardKrb5Conf)) {
		if _, err := os.Stat(file); errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err := sections.read(file, 0); err != nil {
			return krb5Conf{}, fmt.Errorf("its configuration cannot be read: %w", err)
		}
		found = true
	}
	if !found && files != "" {
		return krb5Conf{}, fmt.Errorf("there is no %s; set kerberos_config or KRB5_CONFIG to the path of krb5.conf", files)
	}

	defaults := map[string]string{}
	for _, line := range sections["libdefaults"] {
		key, value, _ := strings.Cut(line, "=")
		key = strings.TrimSpace(key)
		defaults[key] = cmp.Or(defaults[key], strings.TrimSpace(value)) // the first wins
	}
	defaults["dns_lookup_kdc"] = cmp.Or(defaults["dns_lookup_kdc"], "true")
	for _, key := range []string{"default_tkt_enctypes", "default_tgs_enctypes"} {
		defaults[key] = enctypes(cmp.Or(defaults[key], defaults["permitted_enctypes"], "DEFAULT"))
	}
	lines := []string{"[libdefaults]"}
	for _, key := range []string{
		"default_realm", "dns_lookup_kdc", "udp_preference_limit", "clockskew", "canonicalize",
		"default_tkt_enctypes", "default_tgs_enctypes",
	} {
		if defaults[key] != "" {
			lines = append(lines, key+" = "+defaults[key])
		}
	}
	for _, name := range []string{"realms", "domain_realm"} {
		lines = append(append(lines, "["+name+"]"), sections[name]...)
	}
	conf, err := parseKrb5Conf(strings.Join(lines, "\n"))
	if err != nil {
		return krb5Conf{}, fmt.Errorf("%s cannot be read: %w", cmp.Or(files, standardKrb5Conf), err)
	}
	return krb5Conf{conf, defaults["default_ccache_name"]}, nil
}

func parseKrb5Conf(text string) (conf *config.Config, err error) {
	defer func() {
		if recover() != nil { // the library panics on a realm that is written on one line
			err = errors.New("a realm is malformed; write one setting on each line")
		}
	}()
	conf, err = config.NewFromString(text)
	if _, skipped := errors.AsType[config.UnsupportedDirective](err); skipped {
		return conf, nil
	}
	return conf, err
}

// enctypes expands the names of families, such as aes, and applies the removals, which begin with a minus.
func enctypes(list string) string {
	all := strings.Fields(standardEnctypes)
	var names []string
	for name := range strings.FieldsSeq(strings.ReplaceAll(list, ",", " ")) {
		family := strings.TrimLeft(name, "+-")
		members := []string{family}
		switch strings.ToLower(family) {
		case "default":
			members = all
		case "aes":
			members = all[:4]
		case "rc4":
			members = all[4:]
		}
		for _, member := range members {
			names = slices.DeleteFunc(names, func(listed string) bool { return listed == member })
			if name[0] != '-' {
				names = append(names, member)
			}
		}
	}
	return strings.Join(names, " ")
}

// krb5Sections holds the lines of each section, from all files.
type krb5Sections map[string][]string

func (s krb5Sections) read(file string, depth int) error {
	if depth > maxIncludeDepth {
		return fmt.Errorf("%s includes itself", file)
	}
	text, err := os.ReadFile(file)
	if err != nil {
		return err
	}
	section := ""
	for line := range strings.Lines(string(text)) {
		line = strings.TrimSpace(line)
		directive, target, _ := strings.Cut(strings.Replace(line, "\t", " ", 1), " ")
		target = strings.TrimSpace(target)
		switch {
		case directive == "include":
			err = s.read(target, depth+1)
		case directive == "includedir":
			err = s.readDir(target, depth+1)
		case strings.HasPrefix(line, "["):
			section, _, _ = strings.Cut(line[1:], "]")
		case line != "" && line[0] != '#' && line[0] != ';':
			s[section] = append(s[section], line)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (s krb5Sections) readDir(dir string, depth int) error {
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		if err == nil && !entry.IsDir() && includedName.MatchString(entry.Name()) {
			err = s.read(filepath.Join(dir, entry.Name()), depth)
		}
	}
	return err
}
