// What tools removed and added over the whole run.

import { load } from "./address.js";
import { html, notes, number, prose, replace } from "./dom.js";

export const PARTS = {
  tool_output: "Tool output",
  system_prompt: "System prompt",
  tool_definitions: "Tool definitions",
  conversation: "Other messages",
  settings: "Settings",
};
let section = null;

/** The section, which fills itself in when the server has read every trace. */
export function totalsSection(index) {
  if (!section) {
    const body = html("div", {}, html("p", { class: "small" }, "Reading every trace."));
    section = html("section", { id: "totals" }, html("h2", {}, "What the tools removed"), body);
    load("totals").then(totals => content(index, totals), error => notes([error.message])).then(found => replace(body, found));
  }
  return section;
}

function content(index, { arms, notes: remarks }) {
  arms.sort((a, b) => index.arms.indexOf(a.arm) - index.arms.indexOf(b.arm));
  if (!arms.some(arm => arm.traced)) return html("p", {}, "This is not known, because no trial has a trace.");
  // One sentence only says that nothing changed, which the table says too.
  const explained = arms.filter(arm => arm.sentences.length > 1);
  return [
    table(arms),
    explained.map(arm => html("p", { class: "note" }, html("strong", {}, `${arm.arm}: `), arm.sentences.join(" "))),
    remarks.map(each => html("p", { class: "small" }, prose(each))),
  ];
}

function table(arms) {
  const changed = (arm, part) => arm.parts.find(each => each.part === part);
  const parts = Object.keys(PARTS).filter((part, at) => at < 3 || arms.some(arm => changed(arm, part)));
  const claims = arms.some(arm => arm.claimed_tokens != null);
  const heads = ["Calls changed", ...parts.map(part => PARTS[part]), ...(claims ? ["The tool claims"] : [])];
  const amount = net => (net ? `${number(Math.abs(net))} ${net > 0 ? "removed" : "added"}` : "–");
  const row = arm => html("tr", {}, html("th", { scope: "row" }, arm.arm), [
    arm.traced ? `${number(arm.changed_calls)} of ${number(arm.calls)}` : "no trace",
    ...parts.map(part => amount(changed(arm, part)?.net_tokens_all_calls)),
    ...(claims ? [amount(Math.round(arm.claimed_tokens))] : []),
  ].map(text => html("td", { class: "n" }, text)));
  return html("div", { class: "scroll" }, html("table", {},
    html("thead", {}, html("tr", {}, html("th", {}, "Tokens, over all calls"), heads.map(head => html("th", { class: "n" }, head)))),
    html("tbody", {}, arms.map(row))));
}
