schema: 1
category: delegation-heavy
labelled_by: model
base: ../_codebases/deskline
prompt: |
  The agents voted on what they miss most. Please build the top four, each as a new module.

  1. `deskline/query.py`: `run(desk, user_id, text)` returns the ids of the tickets that the user may see and that match every term, newest first. Terms are separated by spaces. A word or `"quoted phrase"` is literal text in the subject; `status:`, `priority:` and `tag:` take a value, or several separated by commas of which one must match; `assignee:` does the same with emails, `me` and `none`. A leading `-` negates a term. Letter case never matters, and an apostrophe is an ordinary character. An unknown field, status or priority, a field without a value, or an unclosed quote is `Invalid`. An empty query matches everything.
  2. `deskline/export.py`: `to_csv(desk, agent_id)` returns all tickets by id as CSV with the header `id,created,customer,assignee,status,subject,tags,comments`; for a customer it is `Forbidden`. `created` looks like `2025-03-03T10:00:00Z`, people appear as emails (an empty cell when unassigned), tags are sorted and joined with a space, and `comments` counts those that are not internal. So that spreadsheets run nothing, any cell that starts with `=`, `+`, `-` or `@` gets a `'` in front.
  3. `deskline/canned.py`: `render(desk, ticket_id, template)` fills in `{{id}}`, `{{subject}}`, `{{customer}}` and `{{assignee}}` (emails) and `{{due}}` (like `2025-03-04 10:00 UTC`). Spaces just inside the braces are allowed. `{{assignee|our team}}` falls back on the trimmed text after the bar when there is no value; no value and no fallback is `Invalid`, as is an unknown name or a `{{` that is never closed. `\{{` gives a literal `{{`. Filled-in text is never expanded again.
  4. `deskline/stats.py`: `first_response(desk)` returns `{agent's email: (tickets, median seconds)}`. A ticket's first response is its earliest comment by an agent that is not internal, and is credited to the author. The wait counts office hours only, from the ticket's creation. The median of an even count is the mean of the middle two, rounded down. Agents without a first response are left out.
test_command: python -m unittest discover -s tests -v
