package kerberos

import (
	"cmp"
	"fmt"
	"maps"
	"net"
	"os"
	"os/user"
	"slices"
	"strconv"
	"strings"

	"github.com/jcmturner/gokrb5/v8/config"
	"github.com/jcmturner/gokrb5/v8/iana/etypeID"
)

const (
	standardKrb5Conf = "/etc/krb5.conf"
	standardKDCPort  = "88"
	maxUDPBytes      = 32700
)

var (
	aesSHA1 = []int32{etypeID.AES256_CTS_HMAC_SHA1_96, etypeID.AES128_CTS_HMAC_SHA1_96}
	aesSHA2 = []int32{etypeID.AES256_CTS_HMAC_SHA384_192, etypeID.AES128_CTS_HMAC_SHA256_128}

	enctypeFamilies = map[string][]int32{
		"default": slices.Concat(aesSHA1, aesSHA2, []int32{etypeID.RC4_HMAC}),
		"aes":     slices.Concat(aesSHA1, aesSHA2),
		"rc4":     {etypeID.RC4_HMAC},
	}
)

// krb5Conf is the machine's configuration of Kerberos.
type krb5Conf struct {
	*config.Config
	defaultCache string
	domainRealms *profile
}

// readKrb5Conf reads a list of files as MIT Kerberos does, and gives the library the settings that matter here.
func readKrb5Conf(files string) (krb5Conf, error) {
	p, found, err := readProfile(cmp.Or(files, standardKrb5Conf))
	if err != nil {
		return krb5Conf{}, fmt.Errorf("its configuration cannot be read: %w", err)
	}
	if !found && files != "" {
		return krb5Conf{}, fmt.Errorf("there is no %s; set kerberos_config or KRB5_CONFIG to the path of krb5.conf", files)
	}
	defaults, realms := p.get("libdefaults"), p.get("realms")
	conf := krb5Conf{config.New(), defaultCache(defaults), p.get("domain_realm")}
	setDefaults(&conf.LibDefaults, defaults)
	if realm := realms.get(conf.LibDefaults.DefaultRealm); realm.value() != "" && realm.children == nil {
		return krb5Conf{}, fmt.Errorf("the default realm in %s is malformed; write one setting on each line", cmp.Or(files, standardKrb5Conf))
	}
	for _, name := range slices.Sorted(maps.Keys(realms.children)) {
		if kdcs := kdcAddresses(realms.get(name, "kdc").values); len(kdcs) > 0 {
			conf.Realms = append(conf.Realms, config.Realm{Realm: name, KDC: kdcs})
		}
	}
	return conf, nil
}

// defaultCache returns the name of the ticket cache that kinit writes unless it is given one.
func defaultCache(defaults *profile) string {
	uid, username := strconv.Itoa(os.Getuid()), ""
	if u, err := user.Current(); err == nil {
		username = u.Username
	}
	variables := strings.NewReplacer("%{uid}", uid, "%{euid}", uid, "%{USERID}", uid, "%{username}", username, "%{TEMP}", os.TempDir())
	return variables.Replace(cmp.Or(defaults.get("default_ccache_name").value(), "/tmp/krb5cc_%{uid}"))
}

// setDefaults takes [libdefaults]. A value that makes no sense counts as absent.
func setDefaults(d *config.LibDefaults, section *profile) {
	setting := func(name string) string { return section.get(name).value() }
	d.DefaultRealm = setting("default_realm")
	d.DNSLookupKDC = parseBool(cmp.Or(setting("dns_lookup_kdc"), setting("dns_fallback")), true)
	d.Canonicalize = parseBool(setting("canonicalize"), false)
	d.DefaultTktEnctypeIDs = enctypes(cmp.Or(setting("default_tkt_enctypes"), setting("permitted_enctypes"), "default"))
	d.DefaultTGSEnctypeIDs = enctypes(cmp.Or(setting("default_tgs_enctypes"), setting("permitted_enctypes"), "default"))
	if limit, err := strconv.Atoi(setting("udp_preference_limit")); err == nil && limit >= 0 {
		d.UDPPreferenceLimit = min(limit, maxUDPBytes)
	}
	// The library knows the many forms of a duration.
	if parsed, err := config.NewFromString("[libdefaults]\nclockskew = " + setting("clockskew")); err == nil {
		d.Clockskew = cmp.Or(parsed.LibDefaults.Clockskew, d.Clockskew)
	}
}

func parseBool(text string, byDefault bool) bool {
	switch strings.ToLower(text) {
	case "y", "yes", "t", "true", "1", "on":
		return true
	case "n", "no", "f", "false", "nil", "0", "off":
		return false
	}
	return byDefault
}

// enctypes returns the supported types of a list, which may name families, such as aes, and remove with a minus.
func enctypes(list string) (ids []int32) {
	for word := range strings.FieldsSeq(strings.ReplaceAll(strings.ToLower(list), ",", " ")) {
		name := strings.TrimLeft(word, "+-")
		members := enctypeFamilies[name]
		if id := etypeID.EtypeSupported(name); id != 0 {
			members = []int32{id}
		}
		for _, id := range members {
			if word[0] == '-' {
				ids = slices.DeleteFunc(ids, func(listed int32) bool { return listed == id })
			} else if !slices.Contains(ids, id) {
				ids = append(ids, id)
			}
		}
	}
	return ids
}

// kdcAddresses returns each KDC as host:port. It leaves out the URLs of KDC proxies, which the library cannot use.
func kdcAddresses(kdcs []string) (addresses []string) {
	for _, kdc := range kdcs {
		kdc = strings.TrimRight(kdc, "* ")
		if strings.Contains(kdc, "://") {
			continue
		}
		if _, _, err := net.SplitHostPort(kdc); err != nil {
			kdc = net.JoinHostPort(strings.Trim(kdc, "[]"), standardKDCPort)
		}
		addresses = append(addresses, kdc)
	}
	return addresses
}

// realmsOf returns the realms in which to look for a service on a host, in order.
//
// The entry of [domain_realm] for the host or its nearest domain decides. Without one, the user's own KDC
// is asked, which may refer to another. Then come the host's domain in capitals, and the default realm.
func (c krb5Conf) realmsOf(host, userRealm string) []string {
	for name := strings.ToLower(host); name != ""; {
		if realm := c.mappedRealm(name); realm != "" {
			return []string{realm}
		}
		_, name, _ = strings.Cut(name, ".")
		if realm := c.mappedRealm("." + name); realm != "" {
			return []string{realm}
		}
	}
	_, domain, _ := strings.Cut(host, ".")
	realms := []string{userRealm}
	for _, realm := range []string{strings.ToUpper(domain), c.LibDefaults.DefaultRealm} {
		if realm != "" && !slices.Contains(realms, realm) {
			realms = append(realms, realm)
		}
	}
	return realms
}

// mappedRealm returns the entry of [domain_realm] for a name, in whichever letter case it is written, or "".
func (c krb5Conf) mappedRealm(name string) string {
	for _, key := range slices.Backward(slices.Sorted(maps.Keys(c.domainRealms.children))) { // lower case first
		if strings.EqualFold(key, name) {
			return c.domainRealms.get(key).value()
		}
	}
	return ""
}
