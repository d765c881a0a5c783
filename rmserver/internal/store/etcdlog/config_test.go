package etcdlog

import (
	"fmt"
	"strings"
	"testing"
	"time"
)

func TestURLGivesEndpointsAndAPrefix(t *testing.T) {
	for url, want := range map[string]string{
		"etcd://a":                      "{[http://a:2379] /rmserver/ false}",
		"etcds://a:1,[::1],[::2]:3/x/y": "{[https://a:1 https://[::1]:2379 https://[::2]:3] /x/y/ true}",
		"etcd://a:1/x/":                 "{[http://a:1] /x/ false}",
	} {
		if got, err := parseURL(url); fmt.Sprint(got) != want || err != nil {
			t.Errorf("%s: got %v, %v; want %s", url, got, err, want)
		}
	}
}

func TestSettingsThatCannotWorkAreRefused(t *testing.T) {
	const url = "etcd://a"
	for _, c := range []struct {
		cfg  Config
		want string
	}{
		{Config{}, "not an etcd URL"},
		{Config{URL: "http://a:2379"}, "not an etcd URL"},
		{Config{URL: "etcd://"}, "not an etcd URL"},
		{Config{URL: "etcd://a,"}, "not an etcd URL"},
		{Config{URL: "etcd://a:70000"}, "not an etcd URL"},
		{Config{URL: "etcd://a,etcd://b"}, "not an etcd URL"},
		{Config{URL: "etcd://a/x?tls=true"}, "not an etcd URL"},
		{Config{URL: "etcd://me:hunter2@a"}, "--etcd-password-file"},
		{Config{URL: url, CAFile: "ca.pem"}, "etcds://"},
		{Config{URL: "etcds://a", KeyFile: "key.pem"}, "--etcd-cert-file"},
		{Config{URL: url, User: "me"}, "both or neither"},
		{Config{URL: url, Lease: time.Second}, "whole seconds"},
		{Config{URL: url, Lease: 2500 * time.Millisecond}, "whole seconds"},
	} {
		if err := c.cfg.Check(); err == nil || !strings.Contains(err.Error(), c.want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%+v: got %v, want %q", c.cfg, err, c.want)
		}
	}
}
