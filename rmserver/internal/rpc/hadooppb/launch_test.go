package hadooppb

import (
	"reflect"
	"strings"
	"testing"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

func TestLaunchArrivesUnchanged(t *testing.T) {
	staged := URL{Scheme: "webhdfs", Host: "rmserver", Port: -1, File: "/user/ana/50% of #1?.jar"}
	sent := ContainerLaunchContext{
		Command:     []string{"{{JAVA_HOME}}/bin/java", "'a b'", "1>", "<LOG_DIR>/stdout"},
		Environment: []StringStringMap{{"CLASSPATH", "{{PWD}}<CPS>lib/*"}, {"EMPTY", ""}},
		Tokens:      []byte("tokens"),
		ServiceData: []StringBytesMap{{ShuffleService, []byte("key")}},
		LocalResources: []StringLocalResourceMap{
			{"job.jar", LocalResource{Resource: staged, Size: 1031, Timestamp: 17, Type: 3, Visibility: 3, Pattern: "lib/.*"}},
			{"./lib/x.zip", LocalResource{Resource: URL{Scheme: "file", Port: -1, File: "/x.zip"}, Type: 1, Visibility: 2, Pattern: ".*"}},
			{"y", LocalResource{Resource: URL{Scheme: "http", Host: "[::1]", Port: 81, File: "/y", UserInfo: "a:b@"}, Type: 2, Visibility: 1}},
		},
		ContainerRetryContext: &ContainerRetryContext{RetryPolicy: neverRetry, MaxRetries: 3},
	}
	want := api.Launch{
		Commands:    api.Commands{Command: "{{JAVA_HOME}}/bin/java 'a b' 1> <LOG_DIR>/stdout"},
		Environment: api.Entries{"CLASSPATH": "{{PWD}}<CPS>lib/*", "EMPTY": ""},
		Hadoop:      &api.HadoopLaunch{Credentials: []byte("tokens"), ShuffleToken: []byte("key")},
		LocalResources: api.LocalResources{
			"job.jar": {
				URL: "webhdfs://rmserver/user/ana/50%25%20of%20%231%3F.jar", Size: 1031, Timestamp: 17,
				Type: api.ResourcePattern, Visibility: api.VisibilityApplication, Pattern: "lib/.*",
			},
			"lib/x.zip": {URL: "file:///x.zip", Type: api.ResourceArchive, Visibility: api.VisibilityPrivate},
			"y":         {URL: "http://a:b%40@[::1]:81/y", Type: api.ResourceFile, Visibility: api.VisibilityPublic},
		},
	}
	if got, err := sent.API(); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v and the error %v, want %+v", got, err, want)
	}
}

func TestLaunchThatANodeWouldNotHonourIsRefused(t *testing.T) {
	for remedy, sent := range map[string]ContainerLaunchContext{
		"spark.shuffle.service.enabled=false": {ServiceData: []StringBytesMap{{Key: "spark_shuffle"}}},
		"leave out the retry policy":          {ContainerRetryContext: &ContainerRetryContext{RetryPolicy: 1, MaxRetries: -1}},
	} {
		if _, err := sent.API(); api.CodeOf(err) != api.CodeUnsupported || !strings.Contains(err.Error(), remedy) {
			t.Errorf("got the error %v, want one that says %q", err, remedy)
		}
	}
}
