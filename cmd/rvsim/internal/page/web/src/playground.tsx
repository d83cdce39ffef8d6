// The page of rvsim serve: an editor beside the stepper or the compiler view.
import { useEffect, useMemo, useState } from "preact/hooks";
import { useAnswer } from "./answer";
import { CompilerView } from "./compiler";
import { Controls, FaultControls } from "./controls";
import { Editor, type Mark } from "./editor";
import { fromLink, isNewer, type State, toLink } from "./link";
import { mount } from "./mount";
import { Portability } from "./portability";
import { Output, Stepper, stepOnLine } from "./stepper";
import type { Answer, Catalog } from "./types";

/** Browsers limit how often the URL may change, so it waits this many milliseconds for a lull. */
const linkDelay = 300;
/** How many milliseconds to wait for the next keystroke before a run, and after that before a check. */
const runDelay = 30;
const checkDelay = 250;

function useLinkedState(catalog: Catalog) {
  const read = () => fromLink(location.hash, catalog.lessons[0] ?? { language: "c", source: "" });
  const [newer, setNewer] = useState(isNewer(location.hash));
  const [state, setState] = useState(read);
  useEffect(() => {
    const follow = () => {
      setState(read());
      setNewer(isNewer(location.hash));
    };
    addEventListener("hashchange", follow);
    return () => removeEventListener("hashchange", follow);
  }, []);
  useEffect(() => {
    if (newer) return; // it would lose what this version does not know
    const timer = setTimeout(() => history.replaceState(null, "", toLink(state)), linkDelay);
    return () => clearTimeout(timer);
  }, [state, newer]);
  const change = (part: Partial<State>) => {
    setState((old) => ({ ...old, ...part }));
    setNewer(false);
  };
  return { state, change, newer };
}

function marksOf(problems: Answer["problems"], check: Answer["check"]): Mark[] {
  if (problems) return problems.map((problem) => ({ ...problem, severity: "error" }));
  return (check?.findings ?? []).map(({ kind, line, message }) => ({
    line,
    column: 0,
    message: `${kind}: ${message}`,
    severity: "warning",
  }));
}

function Playground({ catalog }: { catalog: Catalog }) {
  const { state, change, newer } = useLinkedState(catalog);
  const { view, step, ...job } = state;
  const compiling = view === "compiler";
  const [{ problems, recording, compilation }, waiting] = useAnswer(
    compiling ? "/api/compile" : "/api/run",
    job,
    runDelay,
  );
  const { language, source, naive, vlen, core } = job; // a check tries every fill and policy by itself
  const [checked, checking] = useAnswer(
    "/api/check",
    { language, source, naive, vlen, core },
    waiting || problems ? undefined : checkDelay,
  );
  const check = checking || checked.problems ? undefined : checked.check;
  const marks = useMemo(() => marksOf(problems, check), [problems, check]);
  const at = Math.max(0, Math.min(step, (recording?.steps.length ?? 0) - 1));
  return (
    <>
      <Controls catalog={catalog} state={state} change={change} />
      <main aria-busy={waiting}>
        <div class="side">
          <Editor
            source={source}
            language={language}
            line={problems ? 0 : (compilation?.line ?? recording?.steps[at]?.line ?? 0)}
            follow={at > 0 || compiling}
            marks={marks}
            onEdit={(edited) => change({ source: edited })}
            onRunTo={(line) => recording && change({ step: stepOnLine({ recording, at }, line) })}
          />
          {problems ? (
            <section class="card alarm" id="problems" role="alert">
              <h2>{problems.length > 1 ? "Errors" : "Error"}</h2>
              {problems.map(({ line, message }, i) => (
                <pre key={i}>
                  {line > 0 && <span class="muted">line {line}: </span>}
                  {message}
                </pre>
              ))}
            </section>
          ) : (
            <>
              {recording && <Output recording={recording} at={at} />}
              <Portability answer={checked} waiting={checking} />
            </>
          )}
        </div>
        <div class={problems ? "view stale" : "view"}>
          {newer && (
            <p class="card alarm">This link is from a later rvsim, so some of its settings may be lost here.</p>
          )}
          {compiling && <FaultControls catalog={catalog} state={state} change={change} />}
          {compiling && compilation && <CompilerView compilation={compilation} />}
          {!compiling && recording && <Stepper recording={recording} at={at} go={(to) => change({ step: to })} />}
        </div>
      </main>
    </>
  );
}

mount((catalog: Catalog) => <Playground catalog={catalog} />);
