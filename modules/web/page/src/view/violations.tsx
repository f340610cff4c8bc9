import type { ArchitectureCheck, Violation } from "@lintel/sdk";
import type { ComponentChildren, VNode } from "preact";
import { useState } from "preact/hooks";
import { count } from "../text/format.js";
import { visible } from "../text/plain.js";
import { Icon } from "./controls.js";

const atOnce = 20;

export function Violations({ title, violations, children }: { title: string; violations: Violation[]; children?: ComponentChildren }): VNode {
  const [shown, show] = useState(atOnce);
  return (
    <div class="gate">
      <strong class="heading"><Icon shape="lintel" />{title}</strong>
      {violations.slice(0, shown).map((violation) => (
        <dl>
          <dt>Rule</dt>
          <dd><code>{violation.rule}</code> {violation.message}</dd>
          <dt>Place</dt>
          <dd>
            <span class="mono">{visible(violation.file)}{violation.line > 0 && `:${String(violation.line)}`}</span>
            {violation.source && <pre>{visible(violation.source.trim())}</pre>}
          </dd>
          <dt>Fix</dt>
          <dd>{violation.fix}</dd>
        </dl>
      ))}
      {violations.length > shown && <button type="button" onClick={() => { show(shown + 5 * atOnce); }}>Show more of {violations.length}</button>}
      {children}
    </div>
  );
}

export function Check({ check, title }: { check: ArchitectureCheck; title: string }): VNode {
  const { violations = [], unapproved = [], unchecked, pruned } = check;
  return (
    <>
      {violations.length + unapproved.length > 0 && (
        <Violations title={title} violations={violations}>
          {unapproved.length > 0 && <p>Changed without your yes: {unapproved.join(", ")}</p>}
        </Violations>
      )}
      {unchecked && <p class="step warn"><Icon shape="warning" />The architecture was not fully checked: {unchecked}</p>}
      {pruned ? <p class="step good"><Icon shape="lintel" />The baseline shrank by {count(pruned, "violation")}</p> : null}
    </>
  );
}
