schema: 1
category: complex
labelled_by: model
prompt: |
  Catalogue search loads every book into memory and filters it with `evaluate.matches`. That no longer scales.

  1. Write `to_sql(text)` in `shelfquery/sql.py`. It returns `(sql, params)`: one SELECT of the ids of the matching books, rising,
     for the schema in `schema.py`. It must select exactly the books that `matches` accepts, for any data and any filter of up to a few dozen terms, as saved searches
     must not change. It runs on a plain SQLite connection (no custom functions or pragmas). Users' strings go in `params`, never in the SQL.
  2. Add to the language, in memory and in SQL:
     - `x in (a, b, ...)` and `x not in (...)`, with any operands; the list may be empty. `in` means that `x = item` for some item.
     - `all(relation: filter)`, which is true also when the relation has no rows.
  3. `parse` and `to_sql` must raise `FilterError` for a field or relation that is not in scope where it is used, and for any malformed filter.
     Today the first goes unnoticed until a row happens to reach it.
test_command: python -m unittest discover -s tests -v
