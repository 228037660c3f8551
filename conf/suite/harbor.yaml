# Harbor task folders, named by suite.path. See docs/reference/suites.md.
kind: harbor
name: harbor
path: null
real: false
offline: false
grader:
  kind: harbor
  network: null
  reward: reward
  pass_at: 1
  max_change_mb: 256
