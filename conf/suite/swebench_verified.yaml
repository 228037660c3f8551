# The 500 tasks of SWE-bench Verified. See docs/reference/suites.md.
kind: swebench
name: swebench_verified
real: true
dataset: SWE-bench/SWE-bench_Verified
split: test
revision: main
size: 500
size_by_difficulty: {easy: 194, medium: 261, hard: 45}
difficulty: []  # all; or hard, or [medium,hard]
path: null
limit: null
only: []
grader:
  kind: swebench
  runs_in: extra
  timeout_s: 1800
  network: null
  engine_socket: null
