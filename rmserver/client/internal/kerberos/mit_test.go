//go:build all

package kerberos

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/jcmturner/gokrb5/v8/keytab"
	"github.com/jcmturner/gokrb5/v8/spnego"

	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/test/freeport"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/test/rig"
)

// In these texts KDC stands for the KDC's address, and DIR for the directory of the files.
const (
	libdefaults = "[libdefaults]\ndefault_realm = A.TEST\ndns_lookup_kdc = false\ndns_canonicalize_hostname = false\n" +
		"qualify_shortname = \"\"\nudp_preference_limit = 1\n"
	realms = "[realms]\nA.TEST = {\nkdc = KDC\n}\nCORP.TEST = {\nkdc = KDC\n}\nEU.CORP.TEST = {\nkdc = KDC\n}\n"
	plain  = libdefaults + realms
)

// mitKDC serves A.TEST, which has the services, CORP.TEST, which A.TEST trusts, and EU.CORP.TEST, which that trusts.
type mitKDC struct{ dir, address string }

func startMIT(t *testing.T) mitKDC {
	t.Helper()
	address, err := freeport.Address()
	if err != nil {
		t.Fatal(err)
	}
	profile := fmt.Sprintf("[kdcdefaults]\nkdc_listen = %s\nkdc_tcp_listen = %[1]s\n[logging]\ndefault = STDERR\n[realms]\n", address)
	for _, realm := range []string{"A.TEST", "CORP.TEST", "EU.CORP.TEST"} {
		profile += fmt.Sprintf("%s = {\ndatabase_name = DIR/%[1]s\nkey_stash_file = DIR/%[1]s.stash\n}\n", realm)
	}
	k := mitKDC{writeTree(t, "kdc.conf", profile, "krb5.conf", strings.ReplaceAll(plain, "KDC", address)), address}
	t.Setenv("PATH", os.Getenv("PATH")+":/usr/sbin")
	t.Setenv("KRB5_KDC_PROFILE", k.dir+"/kdc.conf")
	t.Setenv("KRB5_CONFIG", k.dir+"/krb5.conf")
	t.Setenv("KRB5CCNAME", k.dir+"/cache")
	for realm, principals := range map[string][]string{
		"A.TEST": {"alice", "HTTP/rm", "HTTP/rm.east.example", "HTTP/rm.a.test"}, "CORP.TEST": {"alice"}, "EU.CORP.TEST": {"alice"},
	} {
		runMIT(t, "kdb5_util -r %s create -s -P test", realm)
		runMIT(t, "kadmin.local -r %s addprinc -pw trust krbtgt/A.TEST@CORP.TEST", realm)
		runMIT(t, "kadmin.local -r %s addprinc -pw trust krbtgt/CORP.TEST@EU.CORP.TEST", realm)
		for _, name := range principals {
			runMIT(t, "kadmin.local -r %s addprinc -randkey %s@%[1]s", realm, name)
			runMIT(t, "kadmin.local -r %s ktadd -k %s/keytab %s@%[1]s", realm, k.dir, name)
		}
	}
	kdc := rig.Start(t, "krb5kdc", "krb5kdc", "-n", "-r", "A.TEST", "-r", "CORP.TEST", "-r", "EU.CORP.TEST")
	rig.Eventually(t, "the KDC listens", func() bool { return strings.Contains(kdc.Output(), "commencing operation") })
	return k
}

func runMIT(t *testing.T, format string, args ...any) string {
	t.Helper()
	words := strings.Fields(fmt.Sprintf(format, args...))
	out, err := exec.CommandContext(t.Context(), words[0], words[1:]...).CombinedOutput()
	if err != nil {
		t.Fatalf("%s, which needs MIT Kerberos with its KDC: %v\n%s", words, err, out)
	}
	return string(out)
}

// expectTicket checks that a header holds a ticket for a host's service in A.TEST, which the service can open.
func (k mitKDC) expectTicket(t *testing.T, header, host, user string) {
	t.Helper()
	var token spnego.SPNEGOToken
	var request spnego.KRB5Token
	data, _ := base64.StdEncoding.DecodeString(strings.TrimPrefix(header, "Negotiate "))
	keys, err := keytab.Load(k.dir + "/keytab")
	ticket := &request.APReq.Ticket
	err = cmp.Or(err, token.Unmarshal(data), request.Unmarshal(token.NegTokenInit.MechTokenBytes), ticket.DecryptEncPart(keys, nil))
	if err != nil {
		t.Fatal(err)
	}
	got := fmt.Sprintf("%s@%s for %s@%s", ticket.SName.PrincipalNameString(), ticket.Realm,
		ticket.DecryptedEncPart.CName.PrincipalNameString(), ticket.DecryptedEncPart.CRealm)
	if want := "HTTP/" + host + "@A.TEST for " + user; got != want {
		t.Errorf("the ticket is %s, want %s", got, want)
	}
}

func TestEveryKrb5ConfThatGivesMITATicketGivesUsOne(t *testing.T) {
	k := startMIT(t)
	inRealm := func(lines string) string { return libdefaults + "[realms]\nA.TEST = {\n" + lines + "\n}\n" }
	const trusted, east = "alice@CORP.TEST", "rm.east.example"
	for name, c := range map[string]struct {
		conf, other      string // DIR/krb5.conf and DIR/d/other.conf
		list, user, host string
	}{
		"plain":              {conf: plain},
		"CRLF":               {conf: strings.ReplaceAll(plain+"include DIR/d/other.conf\n", "\n", "\r\n")},
		"blanks":             {conf: strings.NewReplacer("\n", " \t\n\n", " = ", "=").Replace(plain)},
		"comments":           {conf: "Written by a tool = {\n" + inRealm("# }\n ; kdc = {\nkdc = KDC")},
		"block in a realm":   {conf: inRealm("auth_to_local_names = {\nadmin = root\nkdc = nobody\n}\nkdc = KDC")},
		"braces in a value":  {conf: inRealm("auth_to_local = RULE:[1:$1](^[a-z]{3}$)s/}//\nv4_realm = A\nkdc = KDC")},
		"brace on next line": {conf: libdefaults + "[realms]\nA.TEST =\n{\nkdc = KDC\n}\n"},
		"block left open":    {conf: libdefaults + "[realms]\nA.TEST = {\nkdc = KDC"},
		"quotes":             {conf: inRealm(`kdc = "KDC"`)},
		"final marks":        {conf: libdefaults + "[realms]*\nA.TEST* = {\nkdc* = KDC\n}*\n"},
		"realm twice":        {conf: plain + "[realms]\nA.TEST = {\nauth_to_local = DEFAULT\n}\n"},
		"realm on one line":  {conf: plain + "OLD.TEST = { kdc = old }\n"},
		"unknown sections":   {conf: "[appdefaults]\npam = {\ndebug = false\n}\n[plugins]\nnone = {\nenable_only = x\n}\n" + plain},
		"block in defaults":  {conf: "[libdefaults]\nCORP.TEST = {\npermitted_enctypes = camellia\n}\n" + plain},
		"unusual values": {conf: "[libdefaults]\ndns_lookup_kdc = off\ncanonicalize = nil\nudp_preference_limit = 65000\n" +
			"clockskew = 5m\nspake_preauth_groups = edwards25519\nrenew_lifetime = 7d\n" + plain},
		"enctypes": {conf: "[libdefaults]\npermitted_enctypes = camellia,AES256-CTS DEFAULT -rc4 -aes128-sha1\n" + plain},

		"include":            {conf: plain + "include DIR/d/other.conf\n", other: "[realms]\nA.TEST = {\nauth_to_local = DEFAULT\n}\n"},
		"include in a block": {conf: inRealm("include DIR/d/other.conf\nkdc = KDC"), other: "[domain_realm]\nx = X\n"},
		"includedir":         {conf: "includedir DIR/d/\n" + libdefaults, other: realms},
		"list":               {conf: inRealm("admin_server = none"), other: realms, list: "DIR/none:DIR/krb5.conf:DIR/d/other.conf"},
		"directory in list":  {conf: libdefaults, other: realms, list: "DIR/krb5.conf:DIR/d"},
		"final in list": {
			conf: plain + "[domain_realm]*\n", other: "[domain_realm]\nrm = CORP.TEST\n", list: "DIR/krb5.conf:DIR/d/other.conf",
		},

		"service in the default realm": {conf: plain, user: trusted},
		"service in the host's domain": {conf: strings.Replace(plain, "= A.TEST", "= CORP.TEST", 1), user: trusted, host: "rm.a.test"},
		"first mapping of a host":      {conf: plain + "[domain_realm]\nrm = A.TEST\nrm = CORP.TEST\n", user: trusted},
		"nearest domain": {
			conf: plain + "[domain_realm]\n.example = CORP.TEST\n.east.example = A.TEST\n", user: trusted, host: east,
		},
		"domain without a dot": {
			conf: plain + "[domain_realm]\n.example = CORP.TEST\neast.example = A.TEST\n", user: trusted, host: east,
		},
	} {
		t.Run(name, func(t *testing.T) {
			address := strings.NewReplacer("KDC", k.address)
			dir := writeTree(t, "krb5.conf", address.Replace(c.conf), "d/other.conf", address.Replace(c.other), "d/other.conf~", "[broken")
			list := strings.ReplaceAll(cmp.Or(c.list, "DIR/krb5.conf"), "DIR", dir)
			user, host, cache := cmp.Or(c.user, "alice@A.TEST"), cmp.Or(c.host, "rm"), filepath.Join(dir, "cache")
			t.Setenv("KRB5_CONFIG", list)
			runMIT(t, "kinit -c %s -kt %s/keytab %s", cache, k.dir, user)
			for _, l := range []*login{{config: list, cache: cache}, {config: list, keytab: k.dir + "/keytab", principal: user}} {
				header, err := l.header("HTTP/" + host)
				if err != nil {
					t.Fatal(err)
				}
				l.session.Destroy()
				k.expectTicket(t, header, host, user)
			}
			// MIT comes last, or we would find its ticket in the cache.
			runMIT(t, "kvno -c %s -S HTTP %s", cache, host)
		})
	}
}

func TestChainOfTrustIsRefusedWithItsRemedy(t *testing.T) {
	k := startMIT(t)
	l := &login{config: k.dir + "/krb5.conf", keytab: k.dir + "/keytab", principal: "alice@EU.CORP.TEST"}
	if _, err := l.header("HTTP/rm@A.TEST"); err == nil || !strings.Contains(err.Error(), "trusts directly") {
		t.Errorf("got %v, want the advice to use a realm that is trusted directly", err)
	}
	l.session.Destroy()
}
