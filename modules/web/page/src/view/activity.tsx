// What goes on beside the transcript: the plan, subagents, jobs, waiting input, and who owns the turn.

import type { Phase, Subagent } from "@lintel/sdk";
import type { VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import { watchLink, type App } from "../state/app.js";
import type { Session } from "../state/session.js";
import { count, duration } from "../text/format.js";
import { visible } from "../text/plain.js";
import { Fold, Icon, IconButton } from "./controls.js";

interface Props {
  app: App;
  session: Session;
}

const agentStates: Record<Subagent["status"], string> = {
  pendingInit: "waiting", running: "working", interrupted: "stopped", completed: "done", errored: "failed", shutdown: "closed",
};

function Mark({ state }: { state: string }): VNode {
  return <span class={`mark ${state}`} role="img" aria-label={state === "inProgress" ? "in progress" : state}>{state === "completed" && <Icon shape="check" />}</span>;
}

export function Activity({ app, session }: Props): VNode {
  const { plan, jobs, waiting, workflow, client, id: threadId } = session;
  const goal = session.thread?.goal;
  const agents = [...session.agents.values()].filter(({ status }) => status !== "shutdown");
  const busy = agents.filter(({ status }) => status === "running" || status === "pendingInit");
  const done = plan.filter(({ status }) => status === "completed").length;
  const stop = (label: string, action: () => Promise<unknown>): VNode => <IconButton shape="close" label={label} disabled={Boolean(session.owner)} onClick={() => void app.attempt(action())} />;
  const line = (name: string, text: string): VNode => <span class="subject"><b>{name}</b> <span class="faint">{text}</span></span>;
  return (
    <div class="activity">
      {goal && <div class="entry">{line("Goal", `${goal.status === "budgetLimited" ? "out of budget" : goal.status} · ${goal.objective}`)}{stop("Drop the goal", () => client.call("thread/goal/clear", { threadId }))}</div>}
      {workflow && <div class="entry">{line("Workflow", [workflow.name, workflow.phase, count(workflow.steps, "step")].filter(Boolean).join(" · "))}</div>}
      {plan.length > 0 && (
        <Fold summary={line("Plan", `${String(done)} of ${String(plan.length)} · ${plan.find(({ status }) => status !== "completed")?.step ?? "all done"}`)}>
          <ol aria-label="Plan">{plan.map(({ step, status }) => <li class={status}><Mark state={status} />{step}</li>)}</ol>
        </Fold>
      )}
      {agents.length > 0 && (
        <Fold summary={line("Subagents", `${String(busy.length)} of ${String(agents.length)} working`)}>
          <ul aria-label="Subagents">
            {agents.map((agent) => (
              <li key={agent.id}>
                <Mark state={agent.status === "running" ? "inProgress" : agent.status} />
                <span class="subject">
                  <a href={watchLink(agent.id)}>{agent.name}</a> <span class="faint">{[agentStates[agent.status], agent.module, agent.activity ?? agent.message ?? agent.task].filter(Boolean).join(" · ")}</span>
                </span>
                {busy.includes(agent) && stop(`Stop ${agent.name}`, () => client.call("agent/interrupt", { threadId, agent: agent.id }))}
              </li>
            ))}
          </ul>
        </Fold>
      )}
      {jobs.map((job) => <div class="entry" key={job.id}>{line(`Job ${String(job.id)}`, visible(job.command))}{stop(`Stop job ${String(job.id)}`, () => client.jobStop({ threadId, jobId: job.id }))}</div>)}
      {waiting.map(({ text, turnId }) => (
        <div class="entry">
          {line(turnId ? "Queued" : "Steering", text)}
          {turnId && <IconButton shape="close" label="Take out of the queue" onClick={() => void app.attempt(client.turnInterrupt({ threadId, turnId }))} />}
        </div>
      ))}
    </div>
  );
}

const phases: Partial<Record<Phase, string>> = {
  awaitingModel: "Waiting for the model", streaming: "Writing", executingTools: "Running tools", completing: "Finishing",
};

/** The running turn: how far it is, and whose. */
export function TurnStatus({ app, session }: Props): VNode | null {
  const { owner, retry, transcript: { running } } = session;
  const [, tick] = useState({});
  useEffect(() => {
    const timer = running && setInterval(() => { tick({}); }, 1000);
    return () => { clearInterval(timer); };
  }, [running]);
  if (!running) return null;

  const elapsed = Date.now() - (running.startedAt ?? Infinity) * 1000;
  const asking = session.approvals.length > 0;
  const doing = retry ? `Trying again (attempt ${String(retry.attempt)}): ${retry.error.message}` : asking ? "Waiting for an answer" : phases[session.thread?.phase ?? "idle"] ?? "Working";
  return (
    <div class="turn">
      <span class={asking ? "mark asking" : "spinner"} aria-hidden="true" />
      <span class="doing">
        {doing}{elapsed >= 2000 && <span class="faint"> · {duration(elapsed)}</span>}
        {owner && <span class="owner" role="status">Controlled from <b>{owner.device || owner.client}</b></span>}
      </span>
      {owner && <button type="button" class={asking ? "primary" : ""} onClick={() => void app.attempt(session.client.call("thread/lease/take", { threadId: session.id }))}>Take over</button>}
    </div>
  );
}
