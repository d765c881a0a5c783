// Package conformance compares rmserver with real Apache Hadoop YARN. It sees both
// from outside, as processes that are reached over the wire. Its tests have the build
// tag "all", and hold the conformance guide to what they find.
package conformance
