import { useLayoutEffect } from "preact/hooks";
import { Lanes } from "./lanes";
import { Pipeline } from "./pipeline";
import { Registers } from "./registers";
import type { Recording } from "./types";

interface Position {
  recording: Recording;
  at: number;
}

/** Returns the next step on a line, going round at the end, or the present one if there is none. */
export function stepOnLine({ recording: { steps }, at }: Position, line: number) {
  const onLine = steps.flatMap((step, i) => (step.line === line && step.file === steps[at]?.file ? i : []));
  return onLine.find((i) => i > at) ?? onLine[0] ?? at;
}

/** One step of a recording, with the means to move to another. */
export function Stepper({ recording, at, go }: Position & { go: (at: number) => void }) {
  const { steps } = recording;
  const step = steps[at];
  const move = (to: number) => go(Math.max(0, Math.min(to, steps.length - 1)));

  useLayoutEffect(() => {
    const onKey = (event: KeyboardEvent) => {
      const typing = event.target instanceof Element && event.target.closest("input, select, [contenteditable]");
      const keys: Record<string, number> = { F10: event.shiftKey ? at - 1 : at + 1 };
      if (!typing) Object.assign(keys, { ArrowLeft: at - 1, ArrowRight: at + 1, Home: 0, End: steps.length });
      const to = keys[event.key];
      if (to === undefined || event.altKey || event.ctrlKey || event.metaKey) return;
      event.preventDefault();
      move(to);
    };
    addEventListener("keydown", onKey);
    return () => removeEventListener("keydown", onKey);
  });

  if (!step) return <p class="card muted">There are no steps to show, as no vector instruction ran.</p>;
  const setting = steps
    .slice(0, at + 1)
    .filter(({ instruction }) => instruction.startsWith("vset"))
    .at(-1);
  return (
    <>
      <nav class="transport">
        <button type="button" title="Left arrow, or Shift+F10" disabled={at === 0} onClick={() => move(at - 1)}>
          ← Back
        </button>
        <button
          type="button"
          title="Right arrow, or F10"
          disabled={at === steps.length - 1}
          onClick={() => move(at + 1)}
        >
          Step →
        </button>
        <input
          type="range"
          aria-label="Position"
          min={0}
          max={steps.length - 1}
          value={at}
          onInput={(event) => move(event.currentTarget.valueAsNumber)}
        />
        <span id="position">
          {at + 1} of {steps.length}
        </span>
      </nav>
      <section class="card" id="step">
        {step.folded > 0 && <p class="muted">{step.folded} repeated instructions were left out before this one.</p>}
        <div class="headline">
          <code class="instruction">{step.instruction}</code>
          <code class="state" title={setting?.notes?.join("\n")}>
            {step.state}
          </code>
        </div>
        {step.meaning && <p class="meaning">{step.meaning}</p>}
        {step.notes?.map((note) => (
          <p key={note}>{note}</p>
        ))}
        {step.rows && <Lanes key={at} step={step} />}
      </section>
      {step.slot && <Pipeline steps={steps} at={at} go={go} />}
      <Registers steps={steps.slice(0, at + 1)} />
    </>
  );
}

/** All that the program prints, faint where it is still to come, and how it ends. */
export function Output({ recording, at }: Position) {
  const printed = recording.steps.map((step) => step.output);
  return (
    <section class="card" id="output">
      <h2>Output</h2>
      <pre>
        {printed.slice(0, at + 1).join("")}
        <span class={at < printed.length - 1 ? "muted" : ""}>{printed.slice(at + 1).join("") + recording.output}</span>
      </pre>
      <pre class="muted">{recording.end}</pre>
    </section>
  );
}
