package record

// Schedule is a recurring submission, and its progress.
type Schedule struct {
	Name string `json:"-"`
	ScheduleSettings

	// Cursor is the time up to which every scheduled run has been handled. It is
	// stored together with the run that it leads to, so no run is submitted twice.
	Cursor int64 `json:"cursor"`

	LastTime    int64  `json:"lastTime,omitempty"`
	LastRun     string `json:"lastRun,omitempty"`
	LastProblem string `json:"lastProblem,omitempty"`
	Runs        int64  `json:"runs,omitempty"`
	Skipped     int64  `json:"skipped,omitempty"`
	Missed      int64  `json:"missed,omitempty"`
	Refused     int64  `json:"refused,omitempty"`

	// RefusedTime is the latest scheduled time if its run was refused because the queue was stopped
	// or not found, and otherwise 0. RefusedQueue is the path of the queue that was stopped.
	RefusedTime  int64  `json:"refusedTime,omitempty"`
	RefusedQueue string `json:"refusedQueue,omitempty"`
}

// ScheduleSettings is the part of a schedule that its user writes.
type ScheduleSettings struct {
	Cron          string   `json:"cron,omitempty"`
	TimeZone      string   `json:"timeZone,omitempty"`
	IntervalMs    int64    `json:"intervalMs,omitempty"`
	Overlap       string   `json:"overlap"`
	MaxLatenessMs int64    `json:"maxLatenessMs"`
	Paused        bool     `json:"paused,omitempty"`
	Spec          *Spec    `json:"spec"`
	Groups        []string `json:"groups,omitempty"` // of its user, when it was written
	// UnderACLs checks each run against the queues' ACLs. An administrator's schedule is exempt.
	UnderACLs bool `json:"underAcls,omitempty"`
}
