package application

import "fmt"

const hiddenSubmitTimeSummary = "The application's times are hidden"

// hiddenSubmitTime explains why no deadline can be worked out from a duration for an application that is [api.App.Hidden].
func hiddenSubmitTime(id string) string {
	return fmt.Sprintf("Hadoop's ACLs hide the times of %s from this user, so a duration cannot be turned into a deadline.\n\n"+
		"Give the deadline as expires_at of a yarn_application_timeout, or connect as the application's owner or as a user in "+
		"acl_administer_queue of its queue.", id)
}
