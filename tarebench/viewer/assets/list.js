// The list of tasks, to filter and sort.

import { amend, current, go, link } from "./address.js";
import { count, html, keyHelp, notes, number, replace, select, tag, words } from "./dom.js";
import { totalsSection } from "./totals.js";

const PAGE = 500;
const costs = task => task.cells.filter(Boolean).map(cell => cell.dollars);
const gap = task => (task.trials.length ? Math.max(...costs(task)) - Math.min(...costs(task)) : 0);
const ORDERS = {
  "": ["Disagreements, then the dearest", (a, b) => b.disagree - a.disagree || b.dollars - a.dollars],
  dearest: ["The dearest", (a, b) => b.dollars - a.dollars],
  gap: ["The largest difference in cost", (a, b) => gap(b) - gap(a)],
  name: ["Name", (a, b) => a.task.localeCompare(b.task, "en", { numeric: true })],
};
const FILTERS = {
  "": ["All tasks", () => true],
  disagree: ["The arms disagree", task => task.disagree],
  unsolved: ["No arm solved it", task => !task.trials.some(trial => trial.solved)],
};
let lastTask = null;

/** The fields of the address that belong to the list. A task's address keeps them, for the way back. */
export const listFields = () => new URLSearchParams([...current()].filter(([name]) => ["show", "ending", "find", "sort"].includes(name)));

export function taskLink(task) {
  return link({ task: task.task }, listFields());
}

export function visited(task) {
  lastTask = task;
}

/** The tasks that the address chooses, in its order. */
export function chosenTasks(index) {
  const fields = current();
  const pick = (table, name) => table[Object.hasOwn(table, fields.get(name)) ? fields.get(name) : ""][1];
  const [ending, text] = [fields.get("ending"), (fields.get("find") ?? "").toLowerCase()];
  return index.tasks
    .filter(pick(FILTERS, "show"))
    .filter(task => !ending || task.trials.some(trial => trial.ending === ending))
    .filter(task => `${task.task} ${task.category}`.toLowerCase().includes(text))
    .sort(pick(ORDERS, "sort"));
}

export async function listPage(index) {
  const fields = current();
  const trials = index.tasks.flatMap(task => task.trials);
  const disputed = index.tasks.filter(task => task.disagree).length;
  const [body, status] = [html("tbody"), html("p", { class: "small", role: "status" })];
  let limit = Math.max(PAGE, chosenTasks(index).findIndex(task => task.task === lastTask) + 1);

  function fill() {
    const tasks = chosenTasks(index);
    replace(body, tasks.slice(0, limit).map(row));
    replace(status, `${number(Math.min(limit, tasks.length))} of ${count(index.tasks.length, "task")} shown. `,
      index.repeats > 1 && "An arm's dollars are the mean of its trials. ",
      tasks.length > limit && html("button", { onclick: () => { limit += PAGE; fill(); } }, "Show more"));
  }
  function move(by) {
    const links = [...body.querySelectorAll("a")];
    links[Math.max(0, links.indexOf(document.activeElement) + by)]?.focus();
  }
  const choice = (label, name, options) => select(label, options, fields.get(name) ?? "", value => go(link({ [name]: value })));
  const labels = table => Object.entries(table).map(([value, [label]]) => [value, label]);
  const endings = [...new Set(trials.map(trial => trial.ending))].sort();
  const search = html("input", {
    type: "search", value: fields.get("find"),
    oninput: () => { amend(link({ find: search.value })); fill(); },
    onkeydown: event => { if (event.key === "Enter") { event.preventDefault(); move(1); } },
  });
  fill();
  return {
    title: index.experiment,
    keys: { j: () => move(1), k: () => move(-1), "/": () => search.focus() },
    arrive() {
      [...body.querySelectorAll("a")].find(each => each.dataset.task === lastTask)?.focus();
      lastTask = null;
    },
    content: html("div", { class: "list" },
      html("h1", { tabindex: -1 }, index.experiment),
      html("p", {}, `${count(index.tasks.length, "task")}, ${count(index.arms.length, "arm")} and ${count(trials.length, "trial")}. `,
        disputed
          ? [html("a", { href: "#show=disagree" }, `The arms disagree on ${count(disputed, "task")}`), ", which one solved more often than another."]
          : "No arm solved a task more often than another."),
      notes(index.notes),
      totalsSection(index),
      html("h2", {}, "Tasks"),
      html("div", { class: "controls" },
        choice("Show", "show", labels(FILTERS)),
        choice("Ending", "ending", [["", "Any"], ...endings.map(each => [each, words(each)])]),
        choice("Sort", "sort", labels(ORDERS)),
        html("label", {}, "Find ", search)),
      keyHelp([["j k", "next and previous task"], ["Enter", "open"], ["/", "find"]]),
      html("div", { class: "scroll" }, html("table", { id: "task-list" },
        html("thead", {}, html("tr", {}, html("th", {}, "Task"), index.arms.map(arm => html("th", { class: "n" }, arm)),
          html("th", { class: "n" }, "All trials"))),
        body)),
      status),
  };
}

function row(task) {
  return html("tr", {},
    html("th", { scope: "row" }, html("a", { href: taskLink(task), "data-task": task.task }, task.task), " ",
      task.disagree && tag("arms disagree", "caution"), " ", html("span", { class: "small" }, task.category)),
    task.cells.map(each => html("td", { class: "n" }, each ? cell(each) : html("span", { class: "small" }, "not run"))),
    html("td", { class: "n" }, task.dollars_text));
}

function cell({ solved, graded, endings, dollars_text: cost }) {
  const result = graded > 1 ? `${solved} of ${graded} solved` : graded ? (solved ? "solved" : "not solved") : "not graded";
  const unusual = endings.filter(each => each !== "finished").map(words).join(", ");
  return [
    html("span", { class: solved < graded && "failed" }, result), " ", html("span", { class: "cost" }, cost),
    unusual && html("div", { class: "small" }, unusual),
  ];
}
