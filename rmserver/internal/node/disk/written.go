package disk

import "time"

// Writer describes a container to [Writer.Files].
type Writer struct {
	UID   int
	Began time.Time // by [Now]
}

// WrittenFile is a file that a [Writer] has created, and holds open for writing.
type WrittenFile struct {
	Usage
	Path string
	id   fileID
}

// fileID tells a file from every other, also from a later one with the same inode.
type fileID struct {
	device Device
	inode  uint64
	born   time.Time
}
