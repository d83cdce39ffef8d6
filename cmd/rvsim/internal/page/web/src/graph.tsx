import { Graph as Layout, layout } from "@dagrejs/dagre";
import type { Block, Graph } from "./types";

// In the units of the drawing, for the font of .graph.
const fontSize = 12;
const charWidth = 7.3;
const lineHeight = 17;
const padding = 8;
const loopWidth = 40;

function linesOf(block: Block) {
  const state = (label: string, text: string) => (text ? [{ text: `${label} ${text}`, kind: "muted" }] : []);
  return [
    { text: block.name, kind: "title" },
    ...state("entry:", block.entry),
    ...(block.instructions ?? []).map((text) => ({ text, kind: text.includes("setvl") ? "setting" : "" })),
    ...state("exit:", block.exit),
  ];
}

/** A function's control flow, with the vector instructions of each block and the states around them. */
export function FlowGraph({ graph }: { graph: Graph }) {
  const places = new Layout().setGraph({ ranksep: 28, nodesep: 24, marginx: loopWidth, marginy: 4 });
  for (const block of graph.blocks) {
    const lines = linesOf(block);
    const width = Math.max(...lines.map((line) => line.text.length)) * charWidth + 2 * padding;
    places.setNode(block.name, { width, height: lines.length * lineHeight + 2 * padding });
    // The layout draws an edge from a block to itself badly, so that is left to the block.
    for (const successor of block.successors ?? [])
      if (successor !== block.name) places.setEdge(block.name, successor, {});
  }
  layout(places);
  const { width, height } = places.graph();
  return (
    <svg class="graph" style={{ width: `${(0.9 * (width ?? 0)) / fontSize}rem` }} viewBox={`0 0 ${width} ${height}`}>
      <title>The control flow of {graph.name}</title>
      <marker id="arrow" markerWidth="8" markerHeight="8" refX="7" refY="4" orient="auto">
        <path d="M0 1 L7 4 L0 7 Z" />
      </marker>
      {places.edges().map((edge) => {
        const points: { x: number; y: number }[] = places.edge(edge).points;
        return <polyline key={`${edge.v} ${edge.w}`} points={points.map(({ x, y }) => `${x},${y}`).join(" ")} />;
      })}
      {graph.blocks.map((block) => {
        const box = places.node(block.name);
        return (
          <g key={block.name} transform={`translate(${box.x - box.width / 2} ${box.y - box.height / 2})`}>
            <rect width={box.width} height={box.height} rx="6" />
            {block.successors?.includes(block.name) && (
              <path
                class="loop"
                d={`M${box.width} ${box.height - padding} h${loopWidth / 2} V${padding} H${box.width}`}
              />
            )}
            {linesOf(block).map(({ text, kind }, i) => (
              <text key={i} class={kind} x={padding} y={padding + (i + 0.75) * lineHeight}>
                {text}
              </text>
            ))}
          </g>
        );
      })}
    </svg>
  );
}
