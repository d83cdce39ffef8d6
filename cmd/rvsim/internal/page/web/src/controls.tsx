import type { State } from "./link";
import type { Catalog } from "./types";

interface ChoiceProps {
  label: string;
  value: string;
  /** Each is a value, or a value and its text. */
  options: (string | [string, string])[];
  set: (value: string) => void;
}

function Choice({ label, value, options, set }: ChoiceProps) {
  return (
    <label>
      <span>{label}</span>
      <select aria-label={label} value={value} onChange={(event) => set(event.currentTarget.value)}>
        {options
          .map((option) => (typeof option === "string" ? [option, option] : option))
          .map(([name, text]) => (
            <option key={name} value={name}>
              {text}
            </option>
          ))}
      </select>
    </label>
  );
}

interface Props {
  catalog: Catalog;
  state: State;
  change: (part: Partial<State>) => void;
}

const vlens = ["128", "256", "512", "1024", "2048", "4096"];
const languages: [string, string][] = [
  ["c", "C"],
  ["s", "assembly"],
  ["vmir", "machine IR"],
];

/** The choice of program, machine and view. */
export function Controls({ catalog: { lessons, cores }, state, change }: Props) {
  const open = (name: string) => {
    const lesson = lessons.find((each) => each.name === name);
    if (lesson) change({ language: lesson.language, source: lesson.source, step: 0, fault: "" });
  };
  const tab = (view: string, text: string) => (
    <button type="button" aria-pressed={state.view === view} onClick={() => change({ view })}>
      {text}
    </button>
  );
  return (
    <header>
      <h1>rvsim</h1>
      <Choice
        label="Lesson"
        value={lessons.find((lesson) => lesson.source === state.source)?.name ?? ""}
        options={[
          ["", "your own program"],
          ...lessons.map(({ name }): [string, string] => [name, name.replaceAll("_", " ")]),
        ]}
        set={open}
      />
      <Choice label="Language" value={state.language} options={languages} set={(language) => change({ language })} />
      <Choice
        label="VLEN"
        value={state.core ? "" : String(state.vlen)}
        options={state.core ? [["", "core's"], ...vlens] : vlens}
        set={(vlen) => change({ vlen: Number(vlen), core: "" })}
      />
      <Choice
        label="Agnostic fill"
        value={state.agnostic}
        options={["ones", "undisturbed", "random"]}
        set={(agnostic) => change({ agnostic })}
      />
      <Choice
        label="vl policy"
        value={state.vl_policy}
        options={["max", "half", "random"]}
        set={(policy) => change({ vl_policy: policy })}
      />
      <Choice
        label="Placement"
        value={state.naive ? "naive" : "optimised"}
        options={["optimised", "naive"]}
        set={(placement) => change({ naive: placement === "naive" })}
      />
      <Choice label="Core" value={state.core} options={[["", "none"], ...cores]} set={(core) => change({ core })} />
      <nav class="tabs">
        {tab("lanes", "Lanes")}
        {tab("compiler", "Compiler")}
      </nav>
    </header>
  );
}

/** The choice of a fault for the vsetvli pass, and of what is to catch it. */
export function FaultControls({ catalog: { faults }, state, change }: Props) {
  return (
    <div class="transport">
      <Choice
        label="Inject a fault"
        value={state.fault}
        options={[["", "none"], ...faults.map(({ name }) => name)]}
        set={(fault) => change({ fault })}
      />
      <Choice
        label="Strict asserts"
        value={state.no_strict ? "off" : "on"}
        options={["on", "off"]}
        set={(strict) => change({ no_strict: strict === "off" })}
      />
      <span class="muted">{faults.find(({ name }) => name === state.fault)?.summary}</span>
    </div>
  );
}
