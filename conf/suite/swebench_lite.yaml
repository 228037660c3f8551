# The 300 tasks of SWE-bench Lite. See docs/reference/suites.md.
kind: swebench
name: swebench_lite
real: true
dataset: SWE-bench/SWE-bench_Lite
split: test
revision: main
size: 300
path: null
limit: null
only: []
grader:
  kind: swebench
  runs_in: extra
  timeout_s: 1800
  network: null
  engine_socket: null
