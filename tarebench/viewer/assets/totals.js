// What tools removed and added over the whole run.

import { load } from "./address.js";
import { count, html, notes, number, replace } from "./dom.js";

export const PARTS = {
  tool_output: "Tool output",
  system_prompt: "System prompt",
  tool_definitions: "Tool definitions",
  conversation: "Other messages",
  settings: "Settings",
};
let section = null;

/** The section, which fills itself in when the server has read every trace. */
export function totalsSection() {
  if (!section) {
    const body = html("div", {}, html("p", { class: "small" }, "Reading every trace."));
    section = html("section", { id: "totals" }, html("h2", {}, "What the tools removed"), body);
    load("totals").then(content, error => notes([error.message])).then(found => replace(body, found));
  }
  return section;
}

function content({ arms, notes: missing }) {
  const changed = arms.filter(arm => arm.parts.length);
  const said = arms.flatMap(arm => arm.sentences);
  return [
    notes(missing),
    changed.length > 0 && table(changed),
    said.length > 0 && html("ul", { class: "note" }, said.map(each => html("li", {}, each))),
    !changed.length && !said.length && !missing.length && html("p", {}, "No tool changed a request."),
  ];
}

function table(arms) {
  const parts = Object.keys(PARTS).filter((part, at) => at < 3 || arms.some(arm => arm.parts.some(each => each.part === part)));
  const heads = ["Calls changed", ...parts.map(part => PARTS[part]), "The tool's own claim"];
  const tokens = (arm, part) => {
    const net = arm.parts.find(each => each.part === part)?.net_tokens;
    return net ? `${number(Math.abs(net))} ${net > 0 ? "removed" : "added"}` : "nothing";
  };
  const row = arm => html("tr", {}, html("th", { scope: "row" }, arm.arm), [
    `${number(arm.changed_calls)} of ${number(arm.calls)}`,
    ...parts.map(part => tokens(arm, part)),
    arm.claimed_tokens == null ? "none" : `${count(Math.round(arm.claimed_tokens), "token")} saved`,
  ].map(text => html("td", { class: "n" }, text)));
  return [
    html("div", { class: "scroll" }, html("table", {},
      html("thead", {}, html("tr", {}, html("th", {}, "Arm"), heads.map(head => html("th", { class: "n" }, head)))),
      html("tbody", {}, arms.map(row)))),
    html("p", { class: "small" }, "In tokens, estimated from characters. Each change is counted once."),
  ];
}
