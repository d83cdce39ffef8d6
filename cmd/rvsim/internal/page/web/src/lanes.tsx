import { useState } from "preact/hooks";
import type { Lane, Row, Span, Step } from "./types";

/** The most lanes that are drawn at full width. */
const roomy = 10;

const roles = { prestart: "pre", active: "active", inactive: "off", tail: "tail" };
const fates = { undisturbed: "kept", kept: "kept?", filled: "fill" };
const reasons = {
  prestart: "is before the first lane that is written",
  active: "is active",
  inactive: "is masked off",
  tail: "is in the tail",
  undisturbed: "It is undisturbed: every machine keeps its old value.",
  kept: "It is agnostic: this machine kept its old value, and another may set it to all ones.",
  filled: "It is agnostic: this machine set it to all ones, and another may keep its old value.",
};

function covers(span: Span, row: number, index: number, lane: Lane) {
  const inside = span.row === row && span.first <= index && index <= span.last;
  return inside && (span.first === span.last || lane.role === "active");
}

function describeSpan(step: Step, span: Span) {
  const row = step.rows?.[span.row];
  const value = row?.lanes[step.columns?.indexOf(span.first) ?? -1]?.value;
  if (row?.kind === "scalar") return row.name ? `${row.name} (${value})` : `the constant ${value}`;
  if (row?.kind === "address") return `the address ${row.name} ${value}`;
  if (span.first < span.last) return `the active lanes ${span.first} to ${span.last} of ${row?.name}`;
  return `${row?.kind === "old" ? "the old " : ""}lane ${span.first} of ${row?.name}${value ? ` (${value})` : ""}`;
}

function describe(step: Step, lane: Lane, index: number) {
  const role = `Lane ${index} ${reasons[lane.role ?? "active"]}.`;
  if (lane.fate) return `${role} ${reasons[lane.fate]}`;
  if (lane.role !== "active") return `${role} Memory is not touched.`;
  const origins = new Intl.ListFormat("en").format((lane.from ?? []).map((span) => describeSpan(step, span)));
  return origins ? `${role} Its ${lane.value} comes from ${origins}.` : `${role} It reads no lane.`;
}

function Label({ row }: { row: Row }) {
  return (
    <th scope="row">
      <span class="muted">{row.operand}</span> {row.name} <span class="muted">{row.type}</span>
    </th>
  );
}

/** Names the register of a group under the lanes that it holds. */
function Group({ registers }: { registers: string[] }) {
  return (
    <tr>
      <th />
      {[...new Set(registers)].map((name) => (
        <td key={name} class="in" colSpan={registers.filter((each) => each === name).length}>
          {name}
        </td>
      ))}
    </tr>
  );
}

/** The operands of a step, lane under lane. Selecting a result lane marks those that it came from. */
export function Lanes({ step }: { step: Step }) {
  const [selected, select] = useState<{ row: number; column: number }>();
  const { rows = [], columns = [] } = step;
  const dense = columns.length > roomy;
  const chosen = selected && rows[selected.row]?.lanes[selected.column];
  const gap = (k: number) => (k > 0 && columns[k] !== (columns[k - 1] ?? 0) + 1 ? "gap" : "");
  // A scalar belongs to no one lane, so it lies across all that are computed.
  const span =
    1 +
    Math.max(
      0,
      rows
        .at(-1)
        ?.lanes.map(({ role }) => role)
        .lastIndexOf("active") ?? 0,
    );

  const cell = (row: Row, r: number, lane: Lane, k: number) => {
    const origin = chosen?.from?.some((from) => covers(from, r, columns[k] ?? 0, lane));
    const classes = `lane ${row.kind} ${lane.role ?? ""} ${lane.fate ?? ""} ${origin ? "origin" : ""}`;
    if (row.kind !== "result") return <div class={classes}>{lane.value || "·"}</div>;
    const choose = () => select({ row: r, column: k });
    return (
      <button type="button" class={classes} aria-pressed={lane === chosen} onClick={choose} onFocus={choose}>
        <b>{lane.value || "·"}</b>
        <small>{dense && lane.role === "active" ? "act" : roles[lane.role ?? "active"]}</small>
        {lane.fate && <small>{fates[lane.fate]}</small>}
      </button>
    );
  };

  return (
    <>
      <div class="scroll">
        <table class={dense ? "lanes dense" : "lanes"}>
          <tr class="muted">
            <th>lane</th>
            {columns.map((index, k) => (
              <th key={index} scope="col" class={gap(k)}>
                {index}
              </th>
            ))}
          </tr>
          {rows.map((row, r) => [
            <tr key={r}>
              <Label row={row} />
              {row.lanes.map((lane, k) => (
                <td key={k} class={gap(k)} colSpan={row.kind === "scalar" ? span : 1}>
                  {cell(row, r, lane, k)}
                </td>
              ))}
            </tr>,
            row.registers && <Group key={`in ${r}`} registers={row.registers} />,
          ])}
        </table>
      </div>
      <p class="why" aria-live="polite">
        {chosen ? (
          describe(step, chosen, columns[selected.column] ?? 0)
        ) : (
          <span class="muted">Select a result lane to see where it came from.</span>
        )}
      </p>
    </>
  );
}
