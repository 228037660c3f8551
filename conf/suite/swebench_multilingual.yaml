# SWE-bench Multilingual: loaded and planned, but never run. See docs/reference/suites.md.
kind: swebench
name: swebench_multilingual
real: true
dataset: SWE-bench/SWE-bench_Multilingual
split: test
revision: main
size: 300
exclude: [tokio-rs__axum-1730]  # it names no test that a fix must turn to passing
never_run: true
path: null
limit: null
only: []
grader:
  kind: swebench
  runs_in: extra
  timeout_s: 1800
  network: null
  engine_socket: null
