// One step: a short card, and all of the step when the card is opened.

import { count, html, lazy, longLines, longText, number, tag, words } from "./dom.js";
import { PARTS } from "./totals.js";

const TOKENS = {
  input: "new input", cache_read: "read from the cache", cache_write_5m: "written to the cache",
  cache_write_1h: "written to the cache for an hour", output: "output",
};
const shortened = change => change.sent_chars - change.seen_chars;
export const isCut = step => step.changes.some(change => shortened(change) > 0);

/** The first lines of a text, with a mark if there is more. */
function start(text, lines) {
  const first = text.slice(0, 160 * lines).split("\n", lines).join("\n");
  return first.trimEnd() + (first.length < text.trimEnd().length ? " …" : "");
}

/** `stepLink` gives the address of another step of the same trial. */
export function stepCard(step, trial, stepLink) {
  const cut = step.changes.reduce((sum, change) => sum + Math.max(0, shortened(change)), 0);
  const kind = ["step", step.subagent && "by-subagent", step.changes.length && "changed", step.cache_break && "broke"];
  return lazy({ class: kind.filter(Boolean).join(" ") }, [
    html("span", { class: "head" },
      html("strong", {}, `Step ${step.number}`),
      step.thread !== "main" && tag(step.subagent ? `subagent ${start(step.thread, 1).slice(0, 20)}` : step.thread),
      step.purpose !== "turn" && tag(`the tool's own call: ${words(step.purpose)}`),
      step.changes.length > 0 && tag(cut ? `${count(cut, "character")} cut` : "request changed", "change"),
      step.cache_break && tag("cache broke", "caution"),
      step.error && tag(words(step.error), "caution"),
      step.number === trial.dearest_step && tag("dearest call", "dearest"),
      html("span", { class: "figures" }, `${number(step.context_tokens)} in · ${number(step.tokens.output)} out · `,
        html("strong", {}, step.dollars_text))),
    html("span", { class: "preview" },
      !step.commands.length && html("span", { class: "said" }, start(step.text, 2)),
      step.commands.slice(0, 3).map(command => [
        html("code", { class: "command" }, html("span", { class: "tool" }, command.tool), " ", start(command.input, 1)),
        command.output && html("code", { class: "output" }, start(command.output, 2)),
      ])),
  ], () => whole(step, stepLink));
}

function whole(step, stepLink) {
  const broke = step.cache_break;
  const tokens = Object.entries(step.tokens).filter(([, amount]) => amount)
    .map(([name, amount]) => `${number(amount)} ${TOKENS[name] ?? words(name)}`);
  return [
    broke && html("p", { class: "warning" }, html("strong", {}, "The cache broke at this call. "), broke.explanation,
      ` ${count(broke.lost_tokens, "token")} were paid for again, at ${broke.extra_dollars_text} more than from the cache.`),
    step.changes.map((change, at) => difference(change, stepLink, at < 5)),
    step.text && [html("h4", {}, "The model wrote"), longText(step.text)],
    step.commands.map(command => [
      html("h4", {}, `The model called ${command.tool}`), longText(command.input),
      html("h4", {}, command.output == null ? "No output is recorded" : command.output ? "Output" : "The output was empty",
        command.changed_at.map(at => [" · ", html("a", { href: stepLink(at) }, `changed at step ${at}`)])),
      command.output && longText(command.output),
    ]),
    html("p", { class: "small" }, `${step.model}. `, tokens.length > 0 && `Tokens: ${tokens.join(", ")}. `,
      step.latency_s != null && `The call took ${step.latency_s.toFixed(1)} s. `,
      `The trial had cost ${step.cumulative_dollars_text} by its end.`),
  ];
}

function difference(change, stepLink, open) {
  const section = lazy({ class: "difference", open }, `The tool ${change.kind} ${change.label}`, () => [
    html("p", { class: "small" }, `${PARTS[change.part]}. The agent sent ${count(change.sent_chars, "character")}, `,
      `and the model saw ${number(change.seen_chars)}. `,
      change.origin_step && html("a", { href: stepLink(change.origin_step) }, `Go to step ${change.origin_step}`)),
    html("p", { class: "small key" }, html("span", { class: "removed" }, "− sent, not seen"), " ",
      html("span", { class: "added" }, "+ seen, not sent")),
    longLines(change.diff),
  ]);
  if (open) section.build();
  return section;
}
