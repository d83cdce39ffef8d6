// The playground's state as the fragment of its URL. A link holds the whole source, so it outlives
// the lesson that it came from. Names may be added here, but never changed.
import type { Job } from "./types";

/** The format of the links that are written. One that names none is of the first. */
const version = 1;

/** Reports whether a link was written by a later rvsim, and so may not mean here what it did there. */
export function isNewer(fragment: string) {
  return Number(new URLSearchParams(fragment.slice(1)).get("v")) > version;
}

export interface State extends Job {
  view: string;
  step: number;
}

export function toLink(state: State) {
  const fields = Object.entries({ v: version, ...state }).map(([name, value]) => [name, String(value)]);
  return `#${new URLSearchParams(fields)}`;
}

export function fromLink(fragment: string, defaults: Pick<State, "language" | "source">): State {
  const link = new URLSearchParams(fragment.slice(1));
  return {
    view: link.get("view") ?? "lanes",
    step: Math.max(0, Math.trunc(Number(link.get("step"))) || 0),
    vlen: Number(link.get("vlen")) || 128,
    agnostic: link.get("agnostic") ?? "ones",
    vl_policy: link.get("vl_policy") ?? "max",
    core: link.get("core") ?? "",
    naive: link.get("naive") === "true",
    fault: link.get("fault") ?? "",
    no_strict: link.get("no_strict") === "true",
    language: link.get("language") ?? defaults.language,
    source: link.get("source") ?? defaults.source,
  };
}
