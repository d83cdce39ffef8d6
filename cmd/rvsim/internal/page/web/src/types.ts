// The JSON of the Go packages steps and playground, which document each field.

export interface Recording {
  program: string;
  machine: string;
  steps: Step[];
  sources: Record<string, string[]>;
  output: string;
  end: string;
}

export interface Step {
  function: string;
  file: string;
  line: number;
  instruction: string;
  meaning: string;
  state: string;
  notes?: string[];
  columns?: number[];
  rows?: Row[];
  slot?: { pipe: string; start: number; end: number };
  folded: number;
  output: string;
  registers?: Register[];
  scalars?: Record<string, string>;
}

export interface Row {
  kind: "source" | "scalar" | "address" | "old" | "result";
  operand: string;
  name: string;
  type: string;
  registers?: string[];
  lanes: Lane[];
}

export interface Lane {
  value: string;
  role?: "prestart" | "active" | "inactive" | "tail";
  fate?: "undisturbed" | "kept" | "filled";
  from?: Span[];
}

export interface Span {
  row: number;
  first: number;
  last: number;
}

export interface Register {
  number: number;
  group: string;
  type: string;
  values: string[];
  more: number;
}

export interface Catalog {
  lessons: { name: string; language: string; source: string }[];
  faults: { name: string; summary: string }[];
  cores: string[];
}

export interface Job {
  language: string;
  source: string;
  vlen: number;
  agnostic: string;
  vl_policy: string;
  core: string;
  naive: boolean;
  fault: string;
  no_strict: boolean;
}

export interface Problem {
  line: number;
  column: number;
  message: string;
}

export interface Answer {
  problems?: Problem[];
  recording?: Recording;
  compilation?: Compilation;
  check?: { findings: Finding[]; vlens: number[]; incomplete: boolean };
}

export interface Finding {
  kind: string;
  line: number;
  message: string;
  details: string;
}

export interface Compilation {
  naive: string;
  optimised: string;
  functions?: Graph[];
  remarks?: { line: number; message: string }[];
  verdict: string;
  report: string;
  line: number;
}

export interface Graph {
  name: string;
  blocks: Block[];
}

export interface Block {
  name: string;
  entry: string;
  exit: string;
  instructions?: string[];
  successors?: string[];
}
