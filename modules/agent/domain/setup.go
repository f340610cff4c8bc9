package domain

import "github.com/lintel/lintel/contracts/protocol"

// Restrictions are the parts of a setup that outlast a change of mode.
func Restrictions(setup protocol.Setup) protocol.Setup {
	kept := protocol.Amend(setup, protocol.Setup{Mode: protocol.ModeAuto})
	return protocol.Setup{Sandbox: kept.Sandbox, ApprovalPolicy: kept.ApprovalPolicy}
}

// Restricted lays the restrictions of the settings over a setup that was chosen without them. Only what is asked
// for now lifts them.
func Restricted(setup, settings, asked protocol.Setup) protocol.Setup {
	asked = protocol.Setup{Mode: asked.Mode, Sandbox: asked.Sandbox, ApprovalPolicy: asked.ApprovalPolicy, Granular: asked.Granular, Offline: asked.Offline}
	return protocol.Amend(protocol.Amend(setup, Restrictions(settings)), asked)
}

// AfterPlan is the change by which an approved plan leads to next. The user has chosen only its mode, so the
// rest of it lifts nothing.
func AfterPlan(now, next protocol.Setup) protocol.Setup {
	return protocol.Amend(next, Restrictions(protocol.Amend(now, protocol.Setup{Mode: next.Mode})))
}
