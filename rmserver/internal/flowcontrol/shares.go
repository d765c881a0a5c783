package flowcontrol

import (
	"context"
	"sync"

	"golang.org/x/sync/semaphore"
)

// Shares is a weighted semaphore for each key. A key takes memory only while it is in use.
type Shares[Key comparable] struct {
	size int64

	mu    sync.Mutex
	inUse map[Key]*share
}

type share struct {
	*semaphore.Weighted
	callers int // that hold it or wait for it
}

// NewShares returns semaphores of the given size.
func NewShares[Key comparable](size int64) *Shares[Key] {
	return &Shares[Key]{size: size, inUse: map[Key]*share{}}
}

// Acquire takes n of the key's share, first come, first served. If it has to wait
// and ctx ends first, it returns [ErrInterrupted].
func (s *Shares[Key]) Acquire(ctx context.Context, key Key, n int64) (release func(), err error) {
	own := s.join(key)
	if err := acquire(ctx, own.Weighted, n); err != nil {
		s.leave(key, own)
		return nil, err
	}
	return func() {
		own.Release(n)
		s.leave(key, own)
	}, nil
}

func (s *Shares[Key]) join(key Key) *share {
	s.mu.Lock()
	defer s.mu.Unlock()
	own := s.inUse[key]
	if own == nil {
		own = &share{Weighted: semaphore.NewWeighted(s.size)}
		s.inUse[key] = own
	}
	own.callers++
	return own
}

func (s *Shares[Key]) leave(key Key, own *share) {
	s.mu.Lock()
	defer s.mu.Unlock()
	own.callers--
	if own.callers == 0 {
		delete(s.inUse, key)
	}
}

// acquire takes what is free even if ctx has ended.
func acquire(ctx context.Context, sem *semaphore.Weighted, n int64) error {
	if sem.TryAcquire(n) || sem.Acquire(ctx, n) == nil {
		return nil
	}
	return ErrInterrupted
}
