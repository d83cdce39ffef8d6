import type { Answer } from "./types";

interface Props {
  answer: Answer;
  waiting: boolean;
}

function Summary({ answer: { problems, check }, waiting }: Props) {
  if (waiting) return <p class="muted">Checking…</p>;
  if (problems) return <p class="muted">There is no verdict: {problems[0]?.message}</p>;
  if (!check || check.findings.length > 0) return null;
  const vlens = new Intl.ListFormat("en-GB").format(check.vlens.map(String));
  return (
    <p class="muted">
      {check.incomplete ? "It runs too long to be checked in full here." : `No findings at VLEN ${vlens}.`}
    </p>
  );
}

/** What rvsim check says of the program. A finding opens to show its evidence and its fix. */
export function Portability({ answer, waiting }: Props) {
  const findings = waiting || answer.problems ? [] : (answer.check?.findings ?? []);
  return (
    <section class={findings.length > 0 ? "card alarm" : "card"} id="portability" aria-busy={waiting}>
      <h2>Portability</h2>
      <Summary answer={answer} waiting={waiting} />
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
