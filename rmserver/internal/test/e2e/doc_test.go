// Package e2e tests the built rmserver from outside: its start, its crashes, its
// backups and its node agents, each as a process of its own. It also tests the
// repository's scripts. It needs only Go and a shell, so `make test` runs it.
package e2e
