// The part of the address after #, which says all that the page shows, and the server's data.

export const current = () => new URLSearchParams(location.hash.slice(1));

/** The address with some fields changed. A list repeats its field, and an empty value removes it. */
export function link(changes, from = current()) {
  const fields = new URLSearchParams(from);
  for (const [name, value] of Object.entries(changes)) {
    fields.delete(name);
    for (const each of [value].flat()) if (each != null && each !== "") fields.append(name, each);
  }
  return `#${fields}`;
}

export const go = address => { location.hash = address; };

/** Change the address without adding to the history, and without drawing the page again. */
export const amend = address => history.replaceState(history.state, "", address);

export async function load(name, query = {}) {
  const answer = await fetch(`data/${name}?${new URLSearchParams(query)}`).catch(() => {
    throw new Error("The viewer has stopped. Run `tarebench view` again, and open the address that it prints.");
  });
  if (!answer.ok) throw new Error(await answer.text());
  return answer.json();
}
