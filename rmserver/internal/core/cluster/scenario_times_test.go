package cluster_test

import "github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/cluster"

// times tells when an application and its attempts ended, and what it used.
func (s *story) times() error {
	a := s.apps[s.app()]
	for i, attempt := range a.Attempts {
		s.say("attempt %d from %s to %s", i+1, s.clock(attempt.Started), s.clock(attempt.Finished))
	}
	s.say("ended at %s, with %d MB-seconds and an AM wait of %d ms",
		s.clock(a.Finished), a.Used.MemoryMB/1000, cluster.AppWait(s.now, &a).AMWaitMs)
	return nil
}
