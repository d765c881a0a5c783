package queue

import (
	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/queueconf"
)

// storedConf is the server's configuration, split by scope.
type storedConf struct {
	conf  api.SchedulerConf
	props queueconf.Properties
	tree  queueconf.Tree
	// keys has an entry for each queue that exists or is planned, and for [queueconf.Global].
	keys map[string]keyValues
}

// splitConf gives each key to the deepest queue that it can belong to. The
// queues of planned count too, since a key may outlive a queue of the same name.
func splitConf(conf api.SchedulerConf, planned desiredConf) storedConf {
	return storedConf{conf: conf}.withProperties(conf.Map(), planned)
}

// withProperties returns s with other keys in the place of its own.
func (s storedConf) withProperties(props queueconf.Properties, planned desiredConf) storedConf {
	s.props = props
	s.tree = props.Tree()
	s.keys = map[string]keyValues{queueconf.Global: {}}
	for queue := range s.tree {
		s.keys[queue] = keyValues{}
	}
	for scope := range planned.sections {
		s.keys[scope] = keyValues{}
	}
	for key, value := range props {
		scope, name := s.splitKey(key)
		s.keys[scope][name] = value
	}
	return s
}

func (s storedConf) splitKey(key string) (scope, name string) {
	return queueconf.SplitKey(key, func(queue string) bool { return s.keys[queue] != nil })
}
