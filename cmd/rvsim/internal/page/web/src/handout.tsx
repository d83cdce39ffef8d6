// The page that rvsim explain --html writes: one recording beside its source.
import { useEffect, useState } from "preact/hooks";
import { mount } from "./mount";
import { Output, Stepper, stepOnLine } from "./stepper";
import type { Recording } from "./types";

function Handout({ recording }: { recording: Recording }) {
  const [at, go] = useState(0);
  const step = recording.steps[at];
  const lines = recording.sources[step?.file ?? ""] ?? [];
  useEffect(() => {
    if (at > 0) document.querySelector(".current")?.scrollIntoView({ block: "nearest" });
  }, [at]);
  return (
    <>
      <header>
        <h1>rvsim</h1>
        <b>{recording.program}</b>
        <code class="muted">{recording.machine}</code>
      </header>
      <main>
        <div class="side">
          <section class="card program listing">
            {lines.length === 0 && <p class="muted">There is no source for {step?.function || "this code"}.</p>}
            {lines.map((text, i) => (
              <button
                key={i}
                type="button"
                title="Run to this line"
                class={i + 1 === step?.line ? "current" : ""}
                onClick={() => go(stepOnLine({ recording, at }, i + 1))}
              >
                <span class="muted">{i + 1}</span>
                <code class={/^\s*(\/\/|#(\s|$))/.test(text) ? "comment" : ""}>{text}</code>
              </button>
            ))}
          </section>
          <Output recording={recording} at={at} />
        </div>
        <div class="view">
          <Stepper recording={recording} at={at} go={go} />
        </div>
      </main>
    </>
  );
}

mount((recording: Recording) => <Handout recording={recording} />);
