// Sorts and filters the table of tasks, which reads the same without this script.
const tasks = document.querySelector("#tasks");
const controls = tasks.querySelector(".controls");
const [search, kind, status] = ["input", "select", "output"].map(name => controls.querySelector(name));
const body = tasks.querySelector("tbody");
const rows = [...body.rows];
const heads = [...tasks.querySelectorAll("thead th")];
const name = row => row.cells[0].textContent;
const solved = (row, column) => Number(row.cells[column].dataset.solved);

function wanted(row) {
  const { column, control, sign } = kind.selectedOptions[0].dataset;
  if (column) return Math.sign(solved(row, column) - solved(row, control)) === Number(sign);
  return kind.value === "all" || row.classList.contains("disagree");
}

function filter() {
  const text = search.value.trim().toLowerCase();
  for (const row of rows) row.hidden = !(name(row).toLowerCase().includes(text) && wanted(row));
  status.value = `${rows.filter(row => !row.hidden).length} of ${rows.length} shown`;
}

// A third click restores the first order. An unknown cost comes last either way.
function sort(head, column) {
  const orders = column ? ["descending", "ascending"] : ["ascending", "descending"];
  const order = orders[orders.indexOf(head.getAttribute("aria-sort")) + 1];
  const sign = order === "ascending" ? 1 : -1;
  const cost = row => Number(row.cells[column].dataset.cost ?? sign * Infinity);
  const compare = column
    ? (a, b) => cost(a) - cost(b) || 0
    : (a, b) => name(a).localeCompare(name(b), "en", { numeric: true });
  for (const each of heads) each.removeAttribute("aria-sort");
  if (order) head.setAttribute("aria-sort", order);
  body.append(...(order ? [...rows].sort((a, b) => sign * compare(a, b)) : rows));
}

heads.forEach((head, column) => {
  if (column && rows.every(row => !row.cells[column].dataset.cost)) return;
  const button = Object.assign(document.createElement("button"), {
    title: column ? "Sort by cost" : "Sort by name",
    onclick: () => sort(head, column),
  });
  button.append(...head.childNodes);
  head.append(button);
});
controls.addEventListener("input", filter);
controls.hidden = false;
filter();
