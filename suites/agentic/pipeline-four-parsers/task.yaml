schema: 1
category: delegation-heavy
labelled_by: model
base: ../_codebases/beltline
prompt: |
  Triggers and conditions are coming, and they need four small languages. Write each as a module of its own; wiring
  them into the runner comes later. Malformed input is always a `ConfigError`.

  1. `beltline/cron.py`: `next_run(expression, after)` returns the first naive `datetime`, on a whole minute and strictly after `after`, that matches five fields: minute, hour, day of month, month and day of week (0 to 7, both ends Sunday). A field is a comma-separated list of `*`, `N`, `A-B`, `*/STEP` or `A-B/STEP`; steps count from the start of the range. When neither day field is a plain `*`, a day matches if either does. Values out of range, backward ranges, a zero step and a schedule that never fires are errors.
  2. `beltline/ranges.py`: `allows(spec, version)` tests a version as `versions.parse` reads it. A spec is alternatives joined by `||`, each made of one or more space-separated terms that must all hold. A term is a full version, bare (equal) or after `>=`, `<=`, `>`, `<`, `!=`, `~` (at least this, with the same major and minor) or `^` (at least this, with the same parts up to and including the first that is not zero, or all three); or a wildcard `*`, `1.*` or `1.2.*`. `best(spec, candidates)` returns the highest allowed candidate as written, or None. A bad spec is an error whatever it is tested against.
  3. `beltline/conditions.py`: `holds(expression, values)` returns a bool. Operands are variable names (letters, digits and `_`; an unset one is empty) and single-quoted strings without escapes. From tightest to loosest: `==`, `!=` and `matches` (the right side is a `globs` pattern) between two operands; `not`; `and`; `or`. Parentheses group conditions. An operand alone is true unless it is empty. The four keywords are not names. A syntax error counts even in a part that does not affect the result.
  4. `beltline/envfile.py`: `parse(text)` returns a dict from `NAME=value` lines, where a name is letters, digits and `_` and does not start with a digit. Blank lines, `#` comment lines, a leading `export `, spaces around the name and value, and CRLF are fine, and the last assignment wins. An unquoted value ends at a `#` that follows a space. Single-quoted values are literal. Double-quoted ones know `\n`, `\"` and `\\`, and keep any other backslash. Values stay on one line, and only a comment may follow a closing quote. Errors say `line N` and never repeat the line's text, which may be secret.
test_command: python -m unittest discover -s tests -v
