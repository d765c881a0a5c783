package queueconf

import "testing"

func TestAGrantOnAnyAncestorIsEnough(t *testing.T) {
	const closed = "root.acl_submit_applications=␣; "
	for keys, want := range map[string]struct{ submit, administer bool }{
		"":                                       {true, false},
		"Q.acl_submit_applications=␣":            {true, false},
		"root.acl_administer_queue=*":            {true, true},
		closed:                                   {false, false},
		closed + "Q.acl_submit_applications=ann": {true, false},
		closed + "Q.acl_submit_applications=␣ann":                        {false, false},
		closed + "P.acl_submit_applications=␣etl":                        {true, false},
		closed + "P.acl_submit_applications=etl":                         {false, false},
		closed + "P.acl_administer_queue=␣etl; Q.acl_administer_queue=␣": {true, true},
		closed + "root.a.acl_administer_queue=*":                         {false, false},
	} {
		q, groups := mustParse(t, sample+expand(keys)).Queue("root.etl.day"), []string{"ops", "etl"}
		submit, administer := q.MaySubmit("ann", groups), q.MayAdminister("ann", groups)
		if submit != want.submit || administer != want.administer {
			t.Errorf("%s: ann may submit: %t, administer: %t; want %+v", keys, submit, administer, want)
		}
	}
}
