// Package bench holds the benchmarks of rmserver, which `make bench` runs. Each
// file measures one subject. Those that start real programs, such as rmserver,
// etcd or Apache Hadoop, have the build tag "all".
//
// A benchmark reports what it measured. The performance guide has the latest
// figures, with the command and the hardware for each.
package bench
