package api

// ConfPrefix starts the capacity scheduler's keys. A queue's key is the prefix,
// the queue's path, a dot and a name such as capacity.
const ConfPrefix = "yarn.scheduler.capacity."

// SchedulerConf is the stored configuration, without defaults.
type SchedulerConf struct {
	Properties List[Property] `json:"property"`

	// Only rmserver sends the rest. For Hadoop the client fills in the version, and the warnings of a dry run.

	// Version rises by 1 with every accepted change.
	Version  int64         `json:"versionID,omitempty"`
	Warnings []ConfWarning `json:"warnings,omitempty"`
}

// Property is one key of the configuration.
type Property struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

// ConfWarning is about a key that a server keeps although it has no effect there.
type ConfWarning struct {
	Key     string `json:"key"`
	Message string `json:"message"`
}

// Map returns the properties by name.
func (c SchedulerConf) Map() map[string]string {
	m := make(map[string]string, len(c.Properties))
	for _, p := range c.Properties {
		m[p.Name] = p.Value
	}
	return m
}

// ConfUpdate is one change of the configuration, applied whole or not at all,
// in the order of its fields. Keys that it does not mention stay, and an empty
// value deletes its key.
type ConfUpdate struct {
	Remove List[string]      `json:"remove-queue,omitempty"   xml:"remove-queue"`
	Add    List[QueueUpdate] `json:"add-queue,omitempty"      xml:"add-queue"`
	Update List[QueueUpdate] `json:"update-queue,omitempty"   xml:"update-queue"`
	Global Entries           `json:"global-updates,omitempty" xml:"global-updates"` // by full key
}

// QueueUpdate sets keys of one queue, named without prefix and path.
type QueueUpdate struct {
	Path   string  `json:"queue-name"       xml:"queue-name"`
	Params Entries `json:"params,omitempty" xml:"params"`
}

// UnmarshalJSON refuses unknown fields: a misspelled one would drop its settings unseen.
func (u *QueueUpdate) UnmarshalJSON(data []byte) error {
	type plain QueueUpdate
	return decodeStrictly(data, (*plain)(u))
}
