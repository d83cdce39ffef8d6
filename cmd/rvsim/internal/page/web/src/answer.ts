import { useLayoutEffect, useState } from "preact/hooks";
import type { Answer, Job } from "./types";

async function ask(route: string, body: string, signal: AbortSignal): Promise<Answer> {
  const refusal = (message: string) => ({ problems: [{ line: 0, column: 0, message }] });
  try {
    const response = await fetch(route, {
      method: "POST",
      headers: { "Content-Type": "application/json" },
      body,
      signal,
    });
    return response.ok ? await response.json() : refusal(await response.text());
  } catch {
    return refusal("There is no answer. Is rvsim serve still running?");
  }
}

/**
 * Returns the server's latest answer, and whether a newer one is awaited. It asks once the job has
 * stood unchanged for `pause` milliseconds, and not at all while that is undefined.
 */
export function useAnswer(route: string, job: Partial<Job>, pause: number | undefined): [Answer, boolean] {
  const body = JSON.stringify(job);
  const [latest, setLatest] = useState({ question: "", answer: {} as Answer });
  const waiting = latest.question !== route + body;
  useLayoutEffect(() => {
    if (!waiting || pause === undefined) return;
    const stale = new AbortController();
    const timer = setTimeout(async () => {
      const answer = await ask(route, body, stale.signal);
      if (stale.signal.aborted) return;
      // What was last drawn stays, so that the page does not go blank in the middle of an edit.
      setLatest((last) => ({
        question: route + body,
        answer: answer.problems ? { ...last.answer, ...answer } : answer,
      }));
    }, pause);
    return () => {
      clearTimeout(timer);
      stale.abort();
    };
  }, [route, body, pause]);
  return [latest.answer, waiting];
}
