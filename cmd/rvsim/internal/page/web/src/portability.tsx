import type { Answer } from "./types";

function Summary({ answer: { problems, check } }: { answer: Answer }) {
  if (problems) return <p class="muted">There is no verdict: {problems[0]?.message}</p>;
  if (!check) return <p class="muted">Checking…</p>;
  if (check.findings.length > 0) return null;
  const vlens = new Intl.ListFormat("en-GB").format(check.vlens.map(String));
  return (
    <p class="muted">
      {check.incomplete ? "It runs too long to be checked in full here." : `No findings at VLEN ${vlens}.`}
    </p>
  );
}

/** What rvsim check says of the program. A finding opens to show its evidence and its fix. */
export function Portability({ answer, waiting }: { answer: Answer; waiting: boolean }) {
  const findings = answer.problems ? [] : (answer.check?.findings ?? []);
  return (
    <section class={findings.length > 0 ? "card alarm" : "card"} id="portability" aria-busy={waiting}>
      <h2>Portability</h2>
      <Summary answer={answer} />
      {findings.map(({ kind, line, message, details }, i) => (
        <details key={i}>
          <summary>
            {line > 0 && <span class="muted">line {line} </span>}
            <b>{kind}</b>: {message}
          </summary>
          <pre>{details}</pre>
        </details>
      ))}
    </section>
  );
}
