package server

import (
	"net"
	"os"
	"strings"
	"testing"
)

// Neither test opens a socket.

func TestAddressBeyondLoopbackNeedsTokensAndTLSOrAnOverride(t *testing.T) {
	withTLS := TLSFiles{Cert: "cert.pem", Key: "key.pem"}
	for listen, loopback := range map[string]bool{
		"127.0.0.1:8088": true, "[::1]:8088": true, ":8088": false, "0.0.0.0:8088": false, "[::]:8088": false,
	} {
		for _, c := range []struct {
			cfg  Config
			safe bool
		}{
			{Config{}, false}, {Config{SimpleAuth: true}, false}, {Config{SimpleAuth: true, TLS: withTLS}, false},
			{Config{TLS: withTLS}, true}, {Config{AllowInsecure: true}, true}, {Config{SimpleAuth: true, AllowInsecure: true}, true},
		} {
			c.cfg.Listen = listen
			err := c.cfg.CheckListen()
			if (err == nil) != (loopback || c.safe) || err != nil && !strings.Contains(err.Error(), "--allow-insecure") {
				t.Errorf("%+v: got %v", c.cfg, err)
			}
		}
	}
}

func TestServerAllowsOnlyItsOwnHostNames(t *testing.T) {
	machine, err := os.Hostname()
	if err != nil {
		t.Fatal(err)
	}
	for host, want := range map[string]struct{ onLoopback, beyond bool }{
		"localhost": {true, true}, "127.0.0.1": {true, true}, "::1": {true, true}, "rm.example.com": {true, true},
		"192.0.2.7": {false, true}, strings.ToLower(machine): {machine == "localhost", true},
		"page.test": {}, "localhost.page.test": {}, "127.0.0.1.page.test": {}, "a.rm.example.com": {}, "": {},
	} {
		for ip, allowed := range map[string]bool{"127.0.0.1": want.onLoopback, "0.0.0.0": want.beyond} {
			l, err := newListener(&net.TCPAddr{IP: net.ParseIP(ip)}, Config{Listen: ip + ":8088", Hosts: []string{"RM.example.com."}})
			if err != nil || l.allowsHost(host) != allowed {
				t.Errorf("listening on %s, allowsHost(%q) should be %t (%v)", ip, host, allowed, err)
			}
		}
	}
}
