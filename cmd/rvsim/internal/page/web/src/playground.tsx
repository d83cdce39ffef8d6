// The page of rvsim serve: an editor beside the stepper or the compiler view.
import { useEffect, useState } from "preact/hooks";
import { useAnswer } from "./answer";
import { CompilerView } from "./compiler";
import { Controls, FaultControls } from "./controls";
import { Editor } from "./editor";
import { fromLink, type State, toLink } from "./link";
import { mount } from "./mount";
import { Output, Stepper, stepOnLine } from "./stepper";
import type { Catalog } from "./types";

/** Browsers limit how often the URL may change, so it waits this many milliseconds for a lull. */
const linkDelay = 300;

function useLinkedState(catalog: Catalog) {
  const read = () => fromLink(location.hash, catalog.lessons[0] ?? { language: "c", source: "" });
  const [state, setState] = useState(read);
  useEffect(() => {
    const follow = () => setState(read());
    addEventListener("hashchange", follow);
    return () => removeEventListener("hashchange", follow);
  }, []);
  useEffect(() => {
    const timer = setTimeout(() => history.replaceState(null, "", toLink(state)), linkDelay);
    return () => clearTimeout(timer);
  }, [state]);
  return [state, (part: Partial<State>) => setState((old) => ({ ...old, ...part }))] as const;
}

function Playground({ catalog }: { catalog: Catalog }) {
  const [state, change] = useLinkedState(catalog);
  const { view, step, ...job } = state;
  const compiling = view === "compiler";
  const [{ problems, recording, compilation }, waiting] = useAnswer(compiling ? "/api/compile" : "/api/run", job);
  const at = Math.max(0, Math.min(step, (recording?.steps.length ?? 0) - 1));
  return (
    <>
      <Controls catalog={catalog} state={state} change={change} />
      <main aria-busy={waiting}>
        <div class="side">
          <Editor
            source={state.source}
            language={state.language}
            line={problems ? 0 : (recording?.steps[at]?.line ?? 0)}
            problems={problems}
            onEdit={(source) => change({ source })}
            onRunTo={(line) => recording && change({ step: stepOnLine({ recording, at }, line) })}
          />
          {problems ? (
            <section class="card alarm" id="problems" role="alert">
              {problems.map(({ line, message }, i) => (
                <pre key={i}>{line ? `line ${line}: ${message}` : message}</pre>
              ))}
            </section>
          ) : (
            recording && <Output recording={recording} at={at} />
          )}
        </div>
        <div class={problems ? "view stale" : "view"}>
          {compiling && <FaultControls catalog={catalog} state={state} change={change} />}
          {compiling && compilation && <CompilerView compilation={compilation} />}
          {!compiling && recording && <Stepper recording={recording} at={at} go={(to) => change({ step: to })} />}
        </div>
      </main>
    </>
  );
}

mount((catalog: Catalog) => <Playground catalog={catalog} />);
