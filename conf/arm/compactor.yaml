# Passing tests, repetitive log lines and long listings are left out. Errors are kept.
interventions:
  - kind: compact
