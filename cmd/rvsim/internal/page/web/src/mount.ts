import { type ComponentChild, render } from "preact";

/** Draws the page from the data that was written into it. */
export function mount<Data>(draw: (data: Data) => ComponentChild) {
  render(draw(JSON.parse(document.getElementById("data")?.textContent ?? "null")), document.body);
}
