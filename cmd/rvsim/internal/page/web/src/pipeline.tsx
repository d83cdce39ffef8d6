import type { Step } from "./types";

/** How many steps are drawn on each side of the present one. */
const reach = 5;

/** When the steps around the present one hold each of the core's pipes. */
export function Pipeline({ steps, at, go }: { steps: Step[]; at: number; go: (at: number) => void }) {
  const near = steps.flatMap(({ slot, instruction }, i) =>
    slot && Math.abs(i - at) <= reach ? { ...slot, instruction, i } : [],
  );
  const first = Math.min(...near.map(({ start }) => start));
  const last = Math.max(...near.map(({ end }) => end));
  const share = (cycles: number) => `${(100 * cycles) / Math.max(last - first, 1)}%`;
  return (
    <section class="card" id="pipeline">
      <h2>
        Pipeline{" "}
        <span class="muted">
          cycles {first} to {last}, estimated
        </span>
      </h2>
      {near.map(({ i, instruction, pipe, start, end }) => (
        <button key={i} type="button" aria-current={i === at} onClick={() => go(i)}>
          <span>{instruction.split(" ")[0]}</span>
          <span class="muted">{pipe}</span>
          <span class="bar" style={{ marginLeft: share(start - first), width: share(end - start) }} />
        </button>
      ))}
    </section>
  );
}
