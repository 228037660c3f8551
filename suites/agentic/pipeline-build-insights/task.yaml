schema: 1
category: delegation-heavy
labelled_by: model
base: ../_codebases/beltline
prompt: |
  The dashboard team has asked for four things from us. Each goes in a new module. `jobs` is what `config.load`
  returns and `results` is what `runner.run` returns.

  1. `beltline/junit.py`: `render(results)` returns XML text: a `testsuite` with the attributes `tests`, `failures` and `skipped`, holding a `testcase` with a `name` for each job, in order. A failed job has a `failure` child whose text is its output, a skipped one has an empty `skipped` child, and any other has its output in `system-out`. Colour codes (ESC, `[`, digits and semicolons, `m`) are removed from output, and any other character that XML 1.0 forbids becomes `?`.
  2. `beltline/critical.py`: with unlimited workers, `slack(jobs)` gives `{name: seconds}` by which each job could start late without delaying the whole pipeline. `path(jobs)` gives the longest chain by estimate as a list of names, from a job that needs nothing to a job that nothing needs; of equally long chains take the list that sorts first, and `[]` for no jobs. Both must stay quick on a hundred densely connected jobs.
  3. `beltline/impact.py`: `affected(jobs, changed_paths)` returns the jobs whose `inputs` select a changed path, plus all that need them, directly or not. `required(jobs, names)` returns those jobs and everything that they need, directly or not; an unknown name is a `ConfigError`. `to_run(jobs, changed_paths)` returns what the affected jobs require. All three are lists in the order of `graph.order(jobs)`.
  4. `beltline/flaky.py`: `rank(history, min_runs=3)` takes `(commit, results)` pairs, oldest first. A job's runs are its `passed` and `failed` results. A run is flaky if it passed after more than one attempt, or if it failed and the job passed on the same commit in any other run, earlier or later. Return `(name, flaky runs, runs)` for the jobs with at least one flaky run and at least `min_runs` runs, highest share of flaky runs first, then by name.
test_command: python -m unittest discover -s tests -v
