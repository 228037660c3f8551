schema: 1
category: no-delegation
labelled_by: model
base: ../_codebases/beltline
prompt: |
  We copy jobs by hand for every platform. Let a job have a `matrix`, such as `{py = ["3.11", "3.12"], os = ["linux", "mac"]}`,
  and have `config.load` replace it with one ordinary job for each combination.

  Values are turned into text with `str`. An instance is named like `test[os=linux,py=3.11]`, axes sorted by name, and has
  its axis values as variables, which win over `env`. `${axis}` in its `inputs` is filled in too, and nothing else in them is
  touched. An optional `exclude` is a list of tables; a combination that has all the values of one is dropped.

  `needs` keeps using the names as written in the file. Needing a matrix job means needing those of its instances that agree
  with the needing instance on every axis that the two share, so all of them if they share none. A job may instead name one
  instance in full, and then gets exactly that one. A job's `needs` ends up without repeats.

  These are a `ConfigError`: an empty matrix; an axis that is not a list, is empty or repeats a value; an `exclude` that names an
  unknown axis or value, or has no matrix; a matrix with nothing left; a need that no instance satisfies; and two jobs that end
  up with one name.
test_command: python -m unittest discover -s tests -v
