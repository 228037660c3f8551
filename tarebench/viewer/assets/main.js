// The page's start: it draws what the address names, and hands keys to it.

import { current, load } from "./address.js";
import { add, html, notes, replace, tag } from "./dom.js";
import { listPage } from "./list.js";
import { taskPage } from "./task.js";

const main = document.querySelector("main");
let page = null;
let drawn = null;
let turn = 0;

/** The address without the step, which only moves the focus. */
function subject() {
  const fields = current();
  fields.delete("in");
  fields.delete("step");
  return String(fields);
}

async function draw(index) {
  const mine = ++turn;
  main.removeAttribute("aria-busy");
  if (!current().has("task") || subject() !== drawn) {
    main.setAttribute("aria-busy", "true");
    const focused = document.activeElement.id;
    const next = await (current().has("task") ? taskPage(index) : listPage(index)).catch(failure);
    if (mine !== turn) return;
    [page, drawn] = [next, subject()];
    document.title = `${page.title} · tarebench`;
    replace(main, page.content);
    main.removeAttribute("aria-busy");
    scrollTo(0, 0);
    (document.getElementById(focused) ?? main.querySelector("h1")).focus({ preventScroll: true });
  }
  page.arrive?.();
}

const failure = error => ({
  title: "Not shown",
  content: [
    html("h1", { tabindex: -1 }, "This cannot be shown"), notes([error.message]), html("a", { href: "#" }, "All tasks"),
  ],
});

addEventListener("keydown", event => {
  const typing = event.target.matches("input[type=search], select");
  if (typing && event.key === "Escape") event.target.blur();
  const action = page?.keys?.[event.key];
  if (!action || typing || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  action();
});

history.scrollRestoration = "manual";
try {
  const index = await load("index");
  add(document.getElementById("run"), html("span", { class: "small" }, index.run_id),
    index.simulated && tag("Simulated: says nothing about a real model or tool", "caution"));
  addEventListener("hashchange", () => draw(index));
  draw(index);
} catch (error) {
  replace(main, failure(error).content);
}
