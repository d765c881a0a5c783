package hadoop

import (
	"errors"
	"slices"
	"strings"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

// confRemedies holds the advice to add to a refusal of Hadoop's that contains a fragment.
var confRemedies = []struct{ fragment, remedy string }{
	{"can not be decreased", "Hadoop lowers a queue's largest container only when it starts, so keep the size or replace the queue"},
	{"larger than the cluster setting", "lower it, or raise yarn.scheduler.maximum-allocation-mb and -vcores in yarn-site.xml"},
	{"ordering policy", "a leaf takes fifo or fair, and only a queue that has children by then utilization or priority-utilization"},
	{"capacity sum", "give the siblings percentages that total 100, for each label too"},
	{"Illegal capacity of", "give the siblings percentages that total 100, for each label too"},
	{"does not exist", "change the queue mapping that names it, in the same request or before"},
	{"concurrent active users", "lower the user's weight, or the queue's minimum-user-limit-percent"},
	{"For input string", "give that setting a number"},
}

// explainConfRefusal gives Hadoop's refusal to read or change its configuration a cause and a remedy.
func explainConfRefusal(err error, u api.ConfUpdate) error {
	refusal, ok := errors.AsType[*api.Error](err)
	if !ok {
		return err
	}
	e := *refusal
	text := strings.TrimPrefix(e.Message, "Failed to re-init queues : ")
	// To roll back a change that fails late, Hadoop removes the new queues. When that fails too, it reports only the second failure.
	masked := slices.ContainsFunc(u.Add, func(add api.QueueUpdate) bool {
		return strings.Contains(text, add.Path+" cannot be deleted")
	})
	switch {
	case strings.Contains(text, "mutable") || strings.Contains(text, "MutableConf"):
		e.Code = api.CodeUnsupported
		e.Message = "this Hadoop keeps its queues in a file, as it does by default, and will neither show nor change their " +
			"configuration over REST; set yarn.scheduler.configuration.store.class in " +
			"yarn-site.xml to leveldb, or to zk or fs under HA, and restart the ResourceManager. From then on it reads " +
			"capacity-scheduler.xml only to fill an empty store, and refuses yarn rmadmin -refreshQueues"
	case e.Code == api.CodeForbidden:
		e.Message += "; the scheduler's configuration is for the users in yarn.admin.acl"
	case e.Code != api.CodeInvalid && (e.Code != api.CodeInternal || e.Exception == ""):
		// It is not about the configuration.
	case masked || e.Code == api.CodeInternal || text == "null" || strings.HasSuffix(text, "400 Bad Request"):
		e.Code = api.CodeInvalid
		e.Message = "Hadoop refused the request without giving the cause, which is in the ResourceManager's log; " +
			"check the queues that mappings name, and the values that change"
		if e.Exception != "" && !strings.Contains(text, e.Exception) {
			e.Message += " (" + text + ")"
		}
	default:
		e.Message = "Hadoop refuses: " + strings.TrimSuffix(text, ".")
		for _, r := range confRemedies {
			if strings.Contains(text, r.fragment) {
				e.Message += "; " + r.remedy
				break
			}
		}
	}
	return &e
}
