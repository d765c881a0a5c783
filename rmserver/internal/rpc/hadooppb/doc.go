// Package hadooppb defines the messages of Hadoop's YARN protocols, and converts them from and to package api.
//
// A message has the fields that rmserver reads or writes, under Hadoop's names and numbers. Package wire
// explains the tags. A field is a pointer if its absence means something other than its zero value.
// Java reads an absent message as null and seldom checks for that, so a reply has all that Hadoop's has.
package hadooppb
