package app

import (
	"context"
	"net"
	"strconv"

	"github.com/lintel/lintel/contracts/protocol"
	permission "github.com/lintel/lintel/modules/permission/contract"
	sandbox "github.com/lintel/lintel/modules/sandbox/contract"
	tools "github.com/lintel/lintel/modules/tools/contract"
)

// Permit answers the sandbox's question about a connection, from permission and then from the user. The
// question goes through the thread's own Turn, because a job may connect between turns.
func Permit(judge permission.Judge, thread tools.Turn, current func() protocol.Setup) func(ctx context.Context, host string, port int) error {
	d := newDesk()
	return func(ctx context.Context, host string, port int) error {
		turn := thread
		turn.Setup = current()
		effect := permission.Action{Host: host, Port: port}
		// In yolo mode, nothing but a rule objects to a host.
		if ctx.Value(sandbox.Allowed{}) != nil && !turn.Offline && judge.Decide(protocol.Setup{Mode: protocol.ModeYolo}, effect).Verdict == permission.Allow {
			return nil
		}
		address := net.JoinHostPort(host, strconv.Itoa(port))
		decision := judge.Decide(turn.Setup, effect)
		if decision.Verdict == permission.Allow {
			return nil // the sandbox has it on record
		}
		turn.Emit(judged("", "permission", decision.Verdict, address+": "+decision.Reason))
		if decision.Verdict == permission.Deny {
			return &refusal{reason: decision.Reason}
		}
		_, err := d.approve(ctx, turn, judge, effect, decision, protocol.Approval{Host: address})
		return err
	}
}
