import type { ApprovalAnswerParams, ApprovalRequestedEventParams as Approval, Question } from "@lintel/sdk";
import type { VNode } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import type { App } from "../state/app.js";
import type { Session } from "../state/session.js";
import { count, relative } from "../text/format.js";
import { Markdown } from "../text/markdown.js";
import { visible } from "../text/plain.js";
import { modeLabels } from "./composer.js";
import { IconButton } from "./controls.js";
import { Diffs } from "./diff.js";

type Answer = Omit<ApprovalAnswerParams, "threadId" | "approvalId">;

/** A click or a key that was meant for what stood there before must not answer a question. */
const armMs = 400;

export function headline({ command, changes, host, questions, modes, agent }: Approval): string {
  const what = questions?.length ? "A question for you"
    : modes?.length ? "Carry out this plan?"
    : command ? "Run this command?"
    : changes?.length ? `Change ${changes.length === 1 ? "this file" : count(changes.length, "file")}?`
    : host ? "Connect to this host?" : "Go ahead with this?";
  return agent ? `${agent}: ${what}` : what;
}

/** Shows the open questions, one at a time. */
export function Approvals({ app, session }: { app: App; session: Session }): VNode | null {
  const [chosen, choose] = useState<string>();
  const card = useRef<HTMLElement>(null);
  const { approvals } = session;
  const at = Math.max(approvals.findIndex(({ approvalId }) => approvalId === chosen), 0);
  const approval = approvals[at];
  if (!approval) return null;

  const turn = (by: number): void => { choose(approvals.at((at + by) % approvals.length)?.approvalId); };
  const answer = (reply: Answer): Promise<boolean> => {
    // The button is about to go, and the keyboard would be left nowhere.
    (approvals.length > 1 ? card.current : document.querySelector<HTMLElement>(".scroller"))?.focus({ preventScroll: true });
    return app.attempt(session.client.approvalAnswer({ ...reply, threadId: session.id, approvalId: approval.approvalId }));
  };
  return (
    <section ref={card} class="approval" aria-label="Approval" tabIndex={-1}>
      <header>
        <h2>{headline(approval)}</h2>
        {approvals.length > 1 && (
          <>
            <IconButton shape="left" label="Previous request" onClick={() => { turn(-1); }} />
            <span class="meta">{at + 1} of {approvals.length}</span>
            <IconButton shape="right" label="Next request" onClick={() => { turn(1); }} />
          </>
        )}
      </header>
      <Request key={`${approval.approvalId} ${String(!session.owner)}`} approval={approval} cwd={session.thread?.cwd} answer={session.owner ? undefined : answer} />
    </section>
  );
}

function Request({ approval, cwd, answer }: { approval: Approval; cwd?: string; answer?: (reply: Answer) => Promise<boolean> }): VNode {
  const [armed, arm] = useState(false);
  const [reason, setReason] = useState("");
  const [answers, setAnswers] = useState<Record<string, string>>({});
  useEffect(() => void setTimeout(() => { arm(true); }, armMs), []);

  const { questions = [], rules = [], modes = [] } = approval;
  const send = async (reply: Answer): Promise<void> => {
    arm(false);
    arm(!(await answer?.(reply)));
  };
  const button = (label: string, reply: Answer, primary = false, title?: string): VNode => (
    <button type="button" class={primary ? "primary" : ""} title={title} disabled={!armed} onClick={() => void send(reply)}>{label}</button>
  );
  /** The form's own answer, which Enter in a field gives too, is never a yes to an action. */
  const submit = (event: Event): void => {
    event.preventDefault();
    void send(questions.length ? { decision: "accept", answers } : { decision: "decline", reason });
  };
  return (
    <form onSubmit={submit}>
      <div class="request" tabIndex={0} role="group" aria-label="What is asked">
        {approval.reason && !modes.length && <p class="why sentence">{visible(approval.reason)}</p>}
        {approval.command && <pre class="block">{visible(approval.command)}</pre>}
        {approval.cwd && approval.cwd !== cwd && <p class="faint">In <span class="mono">{visible(relative(approval.cwd, cwd))}</span></p>}
        {approval.host && <pre class="block">{visible(approval.host)}</pre>}
        {approval.changes && <Diffs changes={approval.changes} cwd={cwd} lines={200} />}
        {approval.text && <Markdown text={approval.text} />}
        {questions.map((question) => <Asked question={question} disabled={!answer} value={answers[question.id] ?? ""} set={(value) => { setAnswers({ ...answers, [question.id]: value }); }} />)}
        {answer && rules.length > 0 && <p class="faint rules">Always saves {rules.map((rule) => <span class="mono">{visible(rule)} </span>)}</p>}
      </div>
      {answer && questions.length > 0 && (
        <div class="choices">
          <button class="primary" disabled={!armed}>Answer</button>
          {button("Skip", { decision: "decline" })}
        </div>
      )}
      {answer && !questions.length && (
        <div class="choices">
          {modes.length ? modes.map((mode, i) => button(`Yes, in ${mode} mode`, { decision: "accept", mode }, i === 0, modeLabels[mode])) : button("Allow", { decision: "accept" }, true)}
          {approval.forSession && button("For this thread", { decision: "acceptForSession" })}
          {rules.length > 0 && button("Always", { decision: "acceptAlways" })}
          <span class="refusal">
            <input aria-label="Reason for declining" placeholder="Why not? (optional)" value={reason} onInput={(event) => { setReason(event.currentTarget.value); }} />
            <button disabled={!armed}>Decline</button>
          </span>
        </div>
      )}
    </form>
  );
}

function Asked({ question, value, disabled, set }: { question: Question; value: string; disabled: boolean; set: (value: string) => void }): VNode {
  const { options = [] } = question;
  const [own, setOwn] = useState("");
  const typed = (text: string): void => {
    setOwn(text);
    set(text);
  };
  return (
    <fieldset disabled={disabled}>
      <legend>{question.question}</legend>
      {options.map(({ label, description }) => (
        <label class="option">
          <input type="radio" name={question.id} checked={value === label} onChange={() => { setOwn(""); set(label); }} />
          <span><b>{label}</b> <span class="faint">{description}</span></span>
        </label>
      ))}
      <input aria-label={`Your answer: ${question.header}`} placeholder={options.length ? "Or in your own words" : "Your answer"} value={own} onInput={(event) => { typed(event.currentTarget.value); }} />
    </fieldset>
  );
}
