// Package disk measures what containers hold on disk, and how full a file system is.
//
// The agent and the supervisor both act on a file system's [Level], and share no other state about it.
// The trees that this package walks belong to users, who may change them meanwhile. It follows no
// symbolic link, enters no other file system, and needs little memory however large a tree is.
package disk

import (
	"fmt"
	"math"

	"golang.org/x/sys/unix"

	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/fileutil"
)

// Level is how much of a file system is free, counted in whole margins.
// A margin is a fortieth of the file system, and at most 512 MiB or 25,000 inodes.
type Level int

// The levels, with what a node does at each and below it.
const (
	Full  Level = iota // the container that filled it is stopped at once
	Short              // the node becomes unhealthy, and starts nothing
	Low                // an unhealthy node stays so, and the container that filled it is stopped if this lasts
	Tight              // retained directories are freed
	Ample
)

const (
	marginsPerFileSystem = 40
	maxMarginBytes       = 512 << 20
	maxMarginFiles       = 25_000
)

// FileSystem is the state of a file system at one moment. Its level is that of its bytes or of its inodes, whichever is lower.
type FileSystem struct {
	Path         string // a directory on it
	Level        Level
	Free, Margin Usage
	lacksInodes  bool // more than it lacks bytes
}

// Check returns the state of the file system that holds path.
func Check(path string) (FileSystem, error) {
	space, err := fileutil.SpaceOf(path)
	return newFileSystem(path, space), err
}

func newFileSystem(path string, s fileutil.Space) FileSystem {
	f := FileSystem{
		Path: path, Free: Usage{s.FreeBytes, s.FreeInodes},
		Margin: Usage{min(s.Bytes/marginsPerFileSystem, maxMarginBytes), min(s.Inodes/marginsPerFileSystem, maxMarginFiles)},
	}
	bytes, inodes := levelOf(f.Free.Bytes, f.Margin.Bytes), levelOf(f.Free.Files, f.Margin.Files)
	f.Level, f.lacksInodes = min(bytes, inodes), inodes < bytes
	return f
}

func levelOf(free, margin int64) Level {
	if margin <= 0 { // the file system has no fixed size
		return Ample
	}
	return Level(min(free/margin, int64(Ample)))
}

// Exhausted reports whether so little is free that writes may have failed. A file system refuses some before it is at zero.
func (f FileSystem) Exhausted() bool {
	return f.Level == Full && f.Scarce(f.Free) <= f.Scarce(f.Margin)/16
}

// Scarce returns the part of u that the file system lacks most: its bytes or its files.
func (f FileSystem) Scarce(u Usage) int64 {
	if f.lacksInodes {
		return u.Files
	}
	return u.Bytes
}

// Format puts the scarce part of u into words.
func (f FileSystem) Format(u Usage) string {
	if f.lacksInodes {
		return fmt.Sprintf("%d inodes", u.Files)
	}
	return fmt.Sprintf("%d MB", u.MB())
}

// Shortage says what is free, and how much has to be for a node to be healthy.
func (f FileSystem) Shortage() string {
	needed := Usage{int64(Tight) * f.Margin.Bytes, int64(Tight) * f.Margin.Files}
	free := Usage{f.Free.Bytes >> 20 << 20, f.Free.Files} // rounded down
	return fmt.Sprintf("%s has %s free, and needs %s", f.Path, f.Format(free), f.Format(needed))
}

// Device identifies a file system.
type Device uint64

// Device returns the device of the file system, or one that no [Tree] has if its path is gone.
func (f FileSystem) Device() Device {
	var info unix.Stat_t
	if unix.Stat(f.Path, &info) != nil {
		return math.MaxUint64
	}
	return Device(info.Dev)
}
