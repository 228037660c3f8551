// A task's arms side by side, and the keys that move through their steps.

import { amend, current, go, link, load } from "./address.js";
import { MARKS, chart } from "./chart.js";
import { colour, count, html, keyHelp, lazy, longLines, longText, notes, number, select, svg, tag, words } from "./dom.js";
import { chosenTasks, listFields, taskLink, visited } from "./list.js";
import { isCut, stepCard } from "./steps.js";

const COLUMNS = 3;
const stepLink = (arm, step) => link({ in: arm.name, step });
const callOf = step => step.shared ?? step.call_id;
const result = trial => (trial.solved == null ? "not graded" : trial.solved ? "solved" : "not solved");
const mixed = trials => new Set(trials.map(trial => trial.solved).filter(each => each != null)).size > 1;

/** The repeat and arms that the address names. By default they are those that show a disagreement or the chosen ending. */
function chosen(index, task) {
  const fields = current();
  const repeats = [...new Set(task.trials.map(trial => trial.repeat))].sort((a, b) => a - b);
  const of = repeat => task.trials.filter(trial => trial.repeat === repeat);
  const ended = trial => trial.ending === fields.get("ending");
  const repeat = repeats.find(each => String(each) === fields.get("repeat"))
    ?? task.trials.find(ended)?.repeat ?? repeats.find(each => mixed(of(each))) ?? repeats[0];
  const [first, ...others] = of(repeat);
  const interest = trial => 2 * ended(trial) + (trial.solved !== first.solved);
  const usual = first ? [first, ...others.sort((a, b) => interest(b) - interest(a))].slice(0, COLUMNS) : [];
  const wanted = fields.has("arm") ? fields.getAll("arm") : usual.map(trial => trial.arm);
  return {
    repeat,
    repeats: repeats.map(each => [each, `${each}${mixed(of(each)) ? ", arms disagree" : ""}`]),
    names: index.arms.filter(arm => wanted.includes(arm)),
  };
}

async function loadArm(index, task, name, repeat) {
  const attempt = current().get(`attempt.${name}`);
  const arm = { name, colour: colour(index, name), steps: [] };
  try {
    return { ...arm, ...await load("trial", { task: task.task, arm: name, repeat, ...(attempt && { attempt }) }) };
  } catch (error) {
    return { ...arm, notes: [error.message] };
  }
}

export async function taskPage(index) {
  const task = index.tasks.find(each => each.task === current().get("task"));
  if (!task) throw new Error(`The run has no task ${current().get("task")}.`);
  visited(task.task);
  const { repeat, repeats, names } = chosen(index, task);
  const arms = await Promise.all(names.map(name => loadArm(index, task, name, repeat)));
  const rows = Array.from({ length: Math.max(0, ...arms.map(arm => arm.steps.length)) }, (_, at) => at);
  // Every step, in reading order: across the arms, and then down.
  const places = rows.flatMap(at => arms.filter(arm => arm.steps[at]).map(arm => ({ arm, step: arm.steps[at] })));
  let here = null;
  for (const place of places) {
    // Coupled arms have steps in common. Such a step has one card, under the first arm that has it.
    const at = place.step.number - 1;
    place.step.owner = arms.find(arm => arm.steps[at] && callOf(arm.steps[at]) === callOf(place.step));
    place.step.card = place.step.owner.steps[at].card ?? stepCard(place.step, place.arm, to => stepLink(place.arm, to));
    if (place.step.owner !== place.arm) continue;
    place.step.card.addEventListener("focusin", () => mark(place));
  }

  function mark(place) {
    here?.step.card.classList.remove("here");
    (here = place)?.step.card.classList.add("here");
  }
  function focus(place, block) {
    place.step.card.firstChild.focus({ preventScroll: true });
    place.step.card.scrollIntoView({ block });
    mark(place);
  }
  function arrive() {
    const fields = current();
    const place = places.find(({ arm, step }) => arm.name === fields.get("in") && String(step.number) === fields.get("step"));
    if (!place) {
      mark(null);
      return scrollTo(0, 0);
    }
    for (const { step } of places.filter(each => each.step.number === place.step.number)) {
      step.card.open = true;
      step.card.build();
    }
    focus(place, "start");
  }
  function open({ arm, step }) {
    go(stepLink(arm, step.number));
    arrive();
  }
  function move(down, across) {
    const arm = here && arms[arms.indexOf(here.arm) + across];
    const step = arm?.steps[Math.min(here.step.number + down, arm.steps.length) - 1];
    const place = here ? places.find(each => each.step === step) : places[0];
    if (!place) return;
    amend(stepLink(place.arm, place.step.number));
    focus(place, "nearest");
  }
  /** A button that opens the next of `targets`. In a `ranked` list, the first comes after any other step. */
  function jump(key, label, targets, ranked = false) {
    const following = () => (ranked
      ? targets[targets.indexOf(here) + 1]
      : targets.find(each => places.indexOf(each) > places.indexOf(here)));
    const button = html("button", { disabled: !targets.length, "aria-keyshortcuts": key, onclick: () => open(following() ?? targets[0]) },
      label, !ranked && ` (${number(targets.length)})`, " ", html("kbd", { "aria-hidden": "true" }, key));
    keys[key] = () => button.click();
    return button;
  }

  const tasks = chosenTasks(index);
  const neighbour = (key, label, by) => {
    const other = tasks[tasks.indexOf(task) + by];
    if (other) keys[key] = () => go(taskLink(other));
    return other && html("a", { href: taskLink(other) }, label);
  };
  const back = `#${listFields()}`;
  const keys = { j: () => move(1, 0), k: () => move(-1, 0), h: () => move(0, -1), l: () => move(0, 1), u: () => go(back) };
  const where = test => places.filter(({ arm, step }) => step.owner === arm && test(step));
  const forks = places.filter(({ arm, step }) => step.number === arm.fork?.step);
  const others = where(step => step.changes.length && !isCut(step));
  const dearest = places.filter(({ arm, step }) => step.number === arm.dearest_step)
    .filter(({ step }, at, all) => all.findIndex(each => each.step.card === step.card) === at)
    .sort((a, b) => b.step.dollars - a.step.dollars);
  const across = (render, kind = "") => html("div", { class: `across-arms ${kind}` }, arms.map(arm => html("div", {}, render(arm))));
  const common = at => arms.length > 1 && arms.every(arm => arm.steps[at]?.owner === arms[0]);
  const row = at => (common(at)
    ? html("div", { class: "common" },
      !common(at - 1) && html("p", { class: "divider" }, `In common: ${names.join(", ")}`), arms[0].steps[at].card)
    : [
      arms.some(arm => arm.fork?.step === at + 1)
        && across(arm => arm.fork?.step === at + 1 && html("p", { class: "divider fork" }, `${arm.name} forks here`)),
      across(arm => cell(arm, arm.steps[at])),
    ]);
  const prompt = arms.find(arm => arm.prompt)?.prompt;
  const content = html("div", { class: "task" },
    html("nav", {}, html("a", { href: back }, "← All tasks"), neighbour("p", "Previous task", -1), neighbour("n", "Next task", 1)),
    html("div", { class: "title" },
      html("h1", { tabindex: -1 }, task.task), task.disagree && tag("arms disagree", "caution"),
      html("div", { class: "controls" },
        repeats.length > 1 && select("Repeat", repeats, repeat, value => go(link({ task: task.task, repeat: value, arm: current().getAll("arm") }, listFields()))),
        index.arms.length > 2 && armChoice(index, names))),
    !arms.length && notes(["No trial of this task has started in these arms."]),
    prompt && lazy({}, "The task, as the agent put it to the model", () => longText(prompt)),
    across(overview, "overview"),
    places.length > 0 && charts(arms, open),
    html("div", { class: "bar" },
      html("div", { class: "controls" },
        forks.length > 0 && jump("f", "Next fork", forks),
        jump("c", "Next cut", where(isCut)),
        others.length > 0 && jump("o", "Next other change", others),
        jump("b", "Next cache break", where(step => step.cache_break)),
        jump("d", "Dearest call", dearest, true),
        keyHelp([["j k", "down, up"], ["h l", "across"], ["Enter", "open"], ["n p", "next, previous task"], ["u", "list"]])),
      across(arm => [html("strong", { class: arm.colour }, arm.name), html("span", { class: "figures" }, "tokens in · out · dollars")], "names")),
    rows.map(row));
  content.style.setProperty("--arms", arms.length);
  return { title: task.task, content, keys, arrive };
}

function cell(arm, step) {
  if (!step || step.owner === arm) return step?.card;
  return html("p", { class: "small repeated" }, `Step ${step.number}: the same as in ${step.owner.name}`);
}

function armChoice(index, names) {
  return index.arms.map((arm, at) => html("label", {}, html("input", {
    type: "checkbox", id: `arm-${at}`, checked: names.includes(arm), disabled: names.length === 1 && names[0] === arm,
    onchange: () => go(link({ arm: index.arms.filter(each => names.includes(each) !== (each === arm)), in: null, step: null })),
  }), ` ${arm}`));
}

function overview(arm) {
  const { trial, name } = arm;
  const heading = html("h2", { class: arm.colour }, name);
  if (!trial) return [heading, notes(arm.notes)];
  const attempts = arm.attempts.map(each => [each.attempt, `${each.attempt}: ${words(each.ending)}, ${each.dollars_text}`]);
  const file = (label, text, render) => (text
    ? lazy({}, label, () => render(text))
    : html("p", { class: "small absent" }, `${label}: ${text == null ? "not recorded" : "empty"}`));
  return [
    heading,
    html("p", {}, html("strong", { class: trial.solved === false && "failed" }, result(trial)), " · ",
      html("strong", {}, trial.dollars_text), ` · ${count(trial.steps, "step")} · ${words(trial.ending)}`),
    arm.fork && html("p", { class: "small" }, arm.fork.sentence),
    arm.detail && html("p", { class: "small" }, arm.detail),
    attempts.length > 1 && select(`Attempt of ${name}`, attempts, trial.attempt, value => go(link({ [`attempt.${name}`]: value, in: null, step: null }))),
    notes(arm.notes),
    arm.subagents.length > 0 && lazy({}, count(arm.subagents.length, "subagent"), () => arm.subagents.map(each => [
      html("p", {}, html("a", { href: stepLink(arm, each.first_step) }, each.thread),
        ` · ${each.models.join(", ")} · ${count(each.steps, "step")} · ${each.dollars_text}`),
      each.prompt && longText(each.prompt),
    ])),
    file("Patch", arm.patch, text => longLines(text.split("\n").map(line => ({ text: line, kind: patchKind(line) })))),
    file("Test log", arm.test_log, longText),
  ];
}

const patchKind = line => (/^(\+\+\+ |--- |@@|diff )/.test(line) ? "place" : { "+": "plus", "-": "minus" }[line[0]] ?? "plain");

function charts(arms, open) {
  const some = test => arms.some(arm => arm.steps.some(test));
  const entry = (shape, text, kind) => html("li", {}, svg("svg", { width: 16, height: 14, viewBox: "-8 -7 16 14", class: kind, "aria-hidden": "true" }, shape), text);
  return html("div", { class: "charts" },
    html("div", { class: "pair" },
      chart({ title: "Cost so far", arms, open, value: step => step.cumulative_dollars, label: step => step.cumulative_dollars_text }),
      chart({
        title: "Context size, in tokens", arms, open, apart: step => step.subagent,
        value: step => step.context_tokens, label: step => number(step.context_tokens),
      })),
    html("ul", { class: "legend" },
      arms.map(arm => entry(svg("polyline", { points: "-8,0 8,0" }), arm.name, arm.colour)),
      some(isCut) && entry(MARKS.cut(), "a cut"),
      some(step => step.cache_break) && entry(MARKS.broke(), "the cache broke"),
      some(step => step.subagent) && entry(MARKS.subagent(), "a subagent's call")));
}
