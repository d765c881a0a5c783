package kerberos

import (
	"path/filepath"
	"reflect"
	"slices"
	"testing"

	"github.com/jcmturner/gokrb5/v8/config"

	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/test/rig"
)

func confOf(t *testing.T, text string) krb5Conf {
	t.Helper()
	conf, err := readKrb5Conf(filepath.Join(writeTree(t, "krb5.conf", text), "krb5.conf"))
	if err != nil {
		t.Fatal(err)
	}
	return conf
}

func TestKrb5ConfMayHaveBeenSavedOnWindows(t *testing.T) {
	const clean = "[libdefaults]\ndefault_realm = A.TEST # ours\n[realms]\nA.TEST = {\n" +
		"kdc = a.test\nkdc = [::1]\nkdc = [::1]:750\nkdc = https://a.test/KdcProxy\n}\n"
	want := []config.Realm{{Realm: "A.TEST", KDC: []string{"a.test:88", "[::1]:88", "[::1]:750"}}}
	for way, text := range rig.SavedOnWindows(clean) {
		if conf := confOf(t, text); conf.LibDefaults.DefaultRealm != "A.TEST" || !reflect.DeepEqual(conf.Realms, want) {
			t.Errorf("%s: the default realm is %q of %+v", way, conf.LibDefaults.DefaultRealm, conf.Realms)
		}
	}
}

func TestServiceIsSoughtInItsMappedRealmOrElseInTheLikelyOnes(t *testing.T) {
	conf := confOf(t, "[libdefaults]\ndefault_realm = DEFAULT\n[domain_realm]\n.Example = WIDE\neast.example = EAST\nrm.east.example = RM\n")
	for host, want := range map[string][]string{
		"rm.east.example": {"RM"}, "n1.r1.east.example": {"EAST"}, "n1.west.example": {"WIDE"},
		"rm": {"USER", "DEFAULT"}, "rm.a.test": {"USER", "A.TEST", "DEFAULT"}, "rm.user": {"USER", "DEFAULT"},
	} {
		if got := conf.realmsOf(host, "USER"); !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", host, got, want)
		}
	}
}
