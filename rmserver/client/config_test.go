package client_test

import (
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/client"
)

func setenv(t *testing.T, pairs ...string) {
	for i := 0; i < len(pairs); i += 2 {
		t.Setenv(pairs[i], pairs[i+1])
	}
}

func TestEnvironmentFillsOnlyWhatIsEmpty(t *testing.T) {
	setenv(t, "YARN_ENDPOINTS", "a, b", "HADOOP_CONF_DIR", "conf", "YARN_USER", "alice", "YARN_TOKEN", "t", "YARN_TOKEN_FILE", "f",
		"YARN_FAILOVER_TIMEOUT", "1.5m", "KRB5CCNAME", "cache", "KRB5_CONFIG", "")
	expect := func(given, want client.Config) {
		t.Helper()
		if got := given.WithEnvironment(); !reflect.DeepEqual(got, want) {
			t.Errorf("got %+v, want %+v", got, want)
		}
	}
	expect(client.Config{}, client.Config{
		Endpoints: []string{"a", "b"}, User: "alice", Token: "t", TokenFile: "f", FailoverTimeout: 90 * time.Second,
	})
	for _, own := range []client.Config{
		{Endpoints: []string{"c"}, User: "bob", TokenFile: "mine", FailoverTimeout: 1},
		{HadoopConfDir: "mine", User: "bob", KerberosKeytab: "mine", FailoverTimeout: 1},
	} {
		expect(own, own)
	}

	setenv(t, "YARN_ENDPOINTS", "", "YARN_TOKEN", "", "YARN_TOKEN_FILE", "", "YARN_FAILOVER_TIMEOUT", "", "KRB5_CONFIG", "krb5.conf")
	expect(client.Config{}, client.Config{
		HadoopConfDir: "conf", User: "alice", KerberosTicketCache: "cache", KerberosConfig: "krb5.conf",
	})
}

func TestMalformedVariableIsNamed(t *testing.T) {
	for _, text := range []string{"90", "0s", "soon"} {
		t.Setenv("YARN_FAILOVER_TIMEOUT", text)
		_, err := client.New(client.Config{Endpoints: []string{listen(t, moved).URL}}.WithEnvironment())
		expectError(t, err, "YARN_FAILOVER_TIMEOUT", "such as 90s")
	}
}

func TestGivenEndpointsWinOverHadoopsConfiguration(t *testing.T) {
	empty := t.TempDir()
	if _, err := client.New(client.Config{HadoopConfDir: empty}); err == nil || !strings.Contains(err.Error(), "yarn-site.xml") {
		t.Errorf("got %v, want the missing file named", err)
	}
	if _, err := client.New(client.Config{HadoopConfDir: empty, Endpoints: []string{"http://rm.test"}}); err != nil {
		t.Error(err)
	}
}

// expectError wants one line that holds all the parts.
func expectError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) || strings.Contains(err.Error(), "\n") {
			t.Errorf("got %v, want one line with %q", err, part)
			return
		}
	}
}
