import type { Register, Step } from "./types";

/** Returns the classes that bracket the registers of a group. */
function partOf({ group, number }: Register) {
  if (!group.includes("-")) return "first";
  return group.startsWith(`v${number}-`) ? "grouped first" : "grouped";
}

/** Both register files as some steps leave them, with what the last one changed marked. */
export function Registers({ steps }: { steps: Step[] }) {
  const last = steps.at(-1);
  const vectors = new Map<number, Register>(steps.flatMap((step) => step.registers ?? []).map((r) => [r.number, r]));
  const scalars = new Map(steps.flatMap((step) => Object.entries(step.scalars ?? {})));
  const sorted = [...vectors.values()].sort((a, b) => a.number - b.number);
  return (
    <>
      <section class="card">
        <h2>Vector registers</h2>
        {sorted.length === 0 && <p class="muted">None has been written yet.</p>}
        <div class="scroll">
          {sorted.map((register) => (
            <div
              key={register.number}
              class={`register ${partOf(register)} ${last?.registers?.includes(register) ? "changed" : ""}`}
            >
              <span class="name">
                v{register.number} <span class="muted">{register.type}</span>
              </span>
              <div class="values">
                {register.values.map((value, i) => (
                  <span key={i}>{value}</span>
                ))}
                {register.more > 0 && <span class="muted">{register.more} more</span>}
              </div>
              <span class="group muted">{partOf(register) === "grouped first" && register.group}</span>
            </div>
          ))}
        </div>
      </section>
      <section class="card">
        <h2>Scalar registers</h2>
        <div class="scalars">
          {[...scalars].sort().map(([name, value]) => (
            <span key={name} class={last?.scalars?.[name] ? "changed" : ""}>
              <span class="muted">{name}</span> {value}
            </span>
          ))}
        </div>
      </section>
    </>
  );
}
