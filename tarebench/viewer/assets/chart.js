// A figure of each step, with a line for each arm.

import { html, number, svg } from "./dom.js";
import { isCut } from "./steps.js";

const HEIGHT = 120;

/** A step's mark, at the origin. */
export const MARKS = {
  cut: () => svg("circle", { r: 4, class: "mark-cut" }),
  broke: () => svg("path", { d: "M0 -7L6.5 5H-6.5Z", class: "mark-broke" }),
  subagent: () => svg("circle", { r: 2, fill: "currentColor" }),
};

/**
 * `arms` have a `name`, a `colour` and `steps`. `value` and `label` give a step's figure as a number and as text.
 * A step for which `apart` holds is a dot beside the line. A click calls `open` with the nearest arm and step.
 */
export function chart({ title, arms, value, label, apart = () => false, open }) {
  const points = arms.flatMap(arm => arm.steps.map(step => ({ arm, step })));
  const top = points.reduce((a, b) => (value(b.step) > value(a.step) ? b : a)).step;
  const last = Math.max(...arms.map(arm => arm.steps.length));
  const x = step => (last > 1 ? (step.number - 1) / (last - 1) : 0.5);
  const y = step => HEIGHT * (1 - value(step) / (value(top) || 1));
  const percent = step => `${100 * x(step)}%`;
  const mark = (kind, step) => svg("svg", { x: percent(step), y: y(step) }, MARKS[kind]());
  const line = arm => svg("g", { class: arm.colour },
    svg("svg", { viewBox: `0 0 1 ${HEIGHT}`, preserveAspectRatio: "none", height: HEIGHT },
      svg("polyline", { points: arm.steps.filter(step => !apart(step)).map(step => `${x(step)},${y(step)}`).join(" ") })),
    arm.steps.map(step => [
      (apart(step) || arm.steps.length === 1) && mark("subagent", step),
      step.cache_break ? mark("broke", step) : isCut(step) && mark("cut", step),
    ]));
  const gap = [1, 2, 5, 10, 20, 50, 100, 200, 500].find(each => last / each <= 7) ?? Math.ceil(last / 7);
  const ticks = [1, ...[1, 2, 3, 4, 5, 6, 7].map(each => each * gap).filter(at => at > 1 && at <= last)];
  const reading = html("span", { class: "small" });

  function nearest(event) {
    const box = plot.getBoundingClientRect();
    const distance = ({ step }) => Math.hypot(box.left + x(step) * box.width - event.clientX, box.top + y(step) - event.clientY);
    return points.reduce((a, b) => (distance(b) < distance(a) ? b : a));
  }
  const plot = svg("svg", {
    height: HEIGHT + 22, role: "img", "aria-label": `${title}, by step. The highest is ${label(top)}.`,
    onclick: event => open(nearest(event)),
    onmouseleave: () => { reading.textContent = ""; },
    onmousemove(event) {
      const { arm, step } = nearest(event);
      reading.textContent = `${arm.name}, step ${step.number}: ${label(step)}`;
    },
  },
  [[0, label(top), "grid"], [HEIGHT, "0", "zero"]].map(([at, text, kind]) => [
    svg("line", { x1: 0, x2: "100%", y1: at, y2: at, class: kind }),
    svg("text", { x: -10, y: at + 4, "text-anchor": "end" }, text),
  ]),
  ticks.map(at => svg("text", { x: percent({ number: at }), y: HEIGHT + 18, "text-anchor": "middle" }, at > 1 ? number(at) : "step 1")),
  arms.map(line));
  return html("figure", { class: "by-step" }, html("figcaption", {}, title, " ", reading), plot);
}
