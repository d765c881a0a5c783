// Package bench holds the benchmarks of rmserver, which `make bench` runs. Each
// file measures one subject. Those that need etcd or Apache Hadoop have the build
// tag "all", and those that read /proc are built on Linux only.
//
// The benchmarks of a whole server choose their own size, so `make bench` runs each
// once. A figure that has a target is printed beside it. A miss is marked but fails
// nothing, since a slow machine can be its cause. The performance guide has the latest figures.
package bench
