package flowcontrol

import (
	"context"
	"errors"
	"os"
	"sync"

	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/fileutil"
)

// BlockBytes is the unit of the spool, and the most that a [Buffer] keeps in memory.
const BlockBytes = 32 << 10

// SpoolShares divides the spool: one account's requests get this fraction, and so do its replies.
const SpoolShares = 8

// ErrSpoolFull says that the account's share, the spool or its disk has no room.
var ErrSpoolFull = errors.New("the spool is full")

// spool is one unlinked file of blocks, so it takes one descriptor and ends with the process.
// It is opened when it is first needed, and emptied whenever no block is in use.
type spool struct {
	dir                    string
	maxBlocks, shareBlocks int

	mu     sync.Mutex
	file   *os.File
	closed bool
	blocks int     // in the file
	free   []int64 // the offsets of those that no buffer has
	held   map[spoolUser]int
	freed  chan struct{} // closed and replaced when blocks are freed
}

// spoolUser keeps an account's requests apart from its replies. Otherwise requests that
// wait for their turn could take the room that the turn waits for.
type spoolUser struct {
	Account
	purpose purpose
}

type purpose int

const (
	requests purpose = iota
	replies
	backups
)

func newSpool(dir string, maxBytes int64) *spool {
	blocks := int(maxBytes / BlockBytes)
	return &spool{dir: dir, maxBlocks: blocks, shareBlocks: blocks / SpoolShares, held: map[spoolUser]int{}, freed: make(chan struct{})}
}

// allocate returns the file, and the offset of a block in it.
func (s *spool) allocate(user spoolUser) (*os.File, int64, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.held[user] >= s.shareBlocks || len(s.free) == 0 && !s.grow() {
		return nil, 0, ErrSpoolFull
	}
	last := len(s.free) - 1
	offset := s.free[last]
	s.free = s.free[:last]
	s.held[user]++
	return s.file, offset, nil
}

// grow adds a free block if it can. The store shares the disk, so the spool takes no more than it leaves.
func (s *spool) grow() bool {
	if s.closed || s.blocks >= s.maxBlocks {
		return false
	}
	size := int64(s.blocks) * BlockBytes
	space, err := fileutil.SpaceOf(s.dir)
	if err != nil || space.FreeBytes <= size+BlockBytes {
		return false
	}
	if s.file == nil && s.open() != nil {
		return false
	}
	s.free = append(s.free, size)
	s.blocks++
	return true
}

func (s *spool) open() error {
	file, err := os.CreateTemp(s.dir, ".spool")
	if err != nil {
		return err
	}
	if err := os.Remove(file.Name()); err != nil {
		return errors.Join(err, file.Close())
	}
	s.file = file
	return nil
}

func (s *spool) release(user spoolUser, offsets ...int64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.free = append(s.free, offsets...)
	s.held[user] -= len(offsets)
	if s.held[user] == 0 {
		delete(s.held, user)
	}
	if len(s.held) == 0 && s.file.Truncate(0) == nil {
		s.blocks, s.free = 0, nil
	}
	close(s.freed)
	s.freed = make(chan struct{})
}

// awaitRoom waits until at least half of the user's share is free.
func (s *spool) awaitRoom(ctx context.Context, user spoolUser) error {
	for {
		s.mu.Lock()
		held, freed := s.held[user], s.freed
		s.mu.Unlock()
		if held <= s.shareBlocks/2 {
			return nil
		}
		select {
		case <-freed:
		case <-ctx.Done():
			return ErrInterrupted
		}
	}
}

func (s *spool) close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.closed = true
	if s.file == nil {
		return nil
	}
	return s.file.Close()
}
