import { HighlightStyle, StreamLanguage, syntaxHighlighting } from "@codemirror/language";
import { c } from "@codemirror/legacy-modes/mode/clike";
import { simpleMode } from "@codemirror/legacy-modes/mode/simple-mode";
import { setDiagnostics } from "@codemirror/lint";
import { Compartment, type Text } from "@codemirror/state";
import { Decoration, EditorView, keymap, lineNumbers } from "@codemirror/view";
import { tags } from "@lezer/highlight";
import { minimalSetup } from "codemirror";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { Problem } from "./types";

// Assembly and machine IR are alike enough to share their colours.
const assembly = simpleMode({
  start: [
    { regex: /#.*/, token: "comment" },
    { regex: /"(?:[^"\\]|\\.)*"?/, token: "string" },
    { regex: /-?\d\w*/, token: "number" },
    { regex: /v\d+(\.t)?\b|[%@][\w.]+/, token: "variableName" },
    { regex: /v[\w.]+|setvl\b/, token: "keyword" },
    { regex: /[\w.]+/, token: null },
  ],
});

const colours = HighlightStyle.define([
  { tag: tags.comment, color: "var(--comment)" },
  { tag: [tags.keyword, tags.typeName, tags.meta], color: "var(--blue)" },
  { tag: [tags.number, tags.string], color: "var(--orange)" },
]);

const syntax = new Compartment();
const current = new Compartment();

/** Something to underline. With a column of 0, it is the whole line. */
export interface Mark extends Problem {
  severity: "error" | "warning";
}

interface Props {
  source: string;
  language: string;
  /** The line of the step that is shown, or 0. */
  line: number;
  /** Whether to scroll to that line. At the first step, a lesson's text matters more. */
  follow: boolean;
  marks: Mark[];
  onEdit: (source: string) => void;
  onRunTo: (line: number) => void;
}

function lineOf(doc: Text, n: number) {
  return doc.line(Math.max(1, Math.min(n, doc.lines)));
}

function createView(parent: Element, props: { current: Props }) {
  const runTo = (view: EditorView, position: number) => {
    props.current.onRunTo(view.state.doc.lineAt(position).number);
    return true;
  };
  return new EditorView({
    parent,
    doc: props.current.source,
    extensions: [
      keymap.of([{ key: "Mod-Enter", run: (view) => runTo(view, view.state.selection.main.head) }]),
      minimalSetup,
      lineNumbers({ domEventHandlers: { click: (view, line) => runTo(view, line.from) } }),
      syntaxHighlighting(colours),
      syntax.of([]),
      current.of([]),
      EditorView.lineWrapping,
      EditorView.contentAttributes.of({ "aria-label": "Program" }),
      EditorView.updateListener.of(({ docChanged, state }) => {
        if (docChanged && state.doc.toString() !== props.current.source) props.current.onEdit(state.doc.toString());
      }),
    ],
  });
}

/** The program's text, with its errors, its findings and the line of the present step marked. */
export function Editor(props: Props) {
  const { source, language, line, follow, marks } = props;
  const parent = useRef<HTMLElement>(null);
  const view = useRef<EditorView>(null);
  const latest = useRef(props);
  latest.current = props;

  useLayoutEffect(() => {
    view.current = parent.current && createView(parent.current, latest);
    return () => view.current?.destroy();
  }, []);

  useLayoutEffect(() => {
    const doc = view.current?.state.doc;
    if (doc?.toString() === source) return;
    view.current?.dispatch({
      changes: { from: 0, to: doc?.length, insert: source },
      effects: EditorView.scrollIntoView(0),
    });
  }, [source]);

  useLayoutEffect(() => {
    view.current?.dispatch({ effects: syntax.reconfigure(StreamLanguage.define(language === "c" ? c : assembly)) });
  }, [language]);

  useLayoutEffect(() => {
    const editor = view.current;
    if (!editor) return;
    const mark = Decoration.line({ class: "current" });
    const lines = EditorView.decorations.compute(["doc"], ({ doc }) =>
      Decoration.set(line ? mark.range(lineOf(doc, line).from) : []),
    );
    // Scrolling would take the cursor away from someone who is typing.
    const scroll =
      line && follow && !editor.hasFocus
        ? [EditorView.scrollIntoView(lineOf(editor.state.doc, line).from, { yMargin: 60 })]
        : [];
    editor.dispatch({ effects: [current.reconfigure(lines), ...scroll] });
  }, [line, follow]);

  useLayoutEffect(() => {
    const editor = view.current;
    if (!editor) return;
    const diagnostics = marks
      .filter((mark) => mark.line > 0)
      .map(({ line, column, message, severity }) => {
        const { from, to, text } = lineOf(editor.state.doc, line);
        const offset = column > 0 ? column - 1 : text.length - text.trimStart().length;
        // An error at the end of a line, such as a missing semicolon, marks the last character.
        return { from: Math.max(from, Math.min(from + offset, to - 1)), to, message, severity };
      });
    editor.dispatch(setDiagnostics(editor.state, diagnostics));
  }, [marks]);

  return <section class="card program" ref={parent} />;
}
