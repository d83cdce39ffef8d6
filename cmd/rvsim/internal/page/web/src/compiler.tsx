import { FlowGraph } from "./graph";
import type { Compilation } from "./types";

const isSetting = (line: string) => /^\s*vseti?vli?\b/.test(line);

function Listing({ title, text }: { title: string; text: string }) {
  const lines = text.split("\n").filter((line) => line && !/^\s+\./.test(line));
  return (
    <section class="card">
      <h2>
        {title}: {lines.filter(isSetting).length} vsetvli
      </h2>
      <pre class="assembly scroll">
        {lines.map((line, i) => (
          <div key={i} class={isSetting(line) ? "setting" : ""}>
            {line}
          </div>
        ))}
      </pre>
    </section>
  );
}

/** What the vsetvli pass made of a program, why, and whether it was right. */
export function CompilerView({ compilation }: { compilation: Compilation }) {
  const { verdict, report, naive, optimised, remarks = [], functions = [] } = compilation;
  return (
    <>
      <section class={verdict === "same" ? "card" : "card alarm"} id="verdict">
        <h2>Verdict: {verdict}</h2>
        <pre class="report">{report}</pre>
      </section>
      <div class="pair">
        <Listing title="Naive" text={naive} />
        <Listing title="Optimised" text={optimised} />
      </div>
      <section class="card" id="reasons">
        <h2>Why each vsetvli is there, or is not</h2>
        {remarks.map(({ line, message }, i) => (
          <p key={i} class={message.startsWith("no ") ? "" : "setting"}>
            <span class="muted">line {line}</span>
            <span>{message}</span>
          </p>
        ))}
      </section>
      {functions.map((graph) => (
        <section key={graph.name} class="card">
          <h2>Control flow of {graph.name}</h2>
          <FlowGraph graph={graph} />
        </section>
      ))}
    </>
  );
}
