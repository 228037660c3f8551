# @package _global_
# tarebench run +experiment=quickstart
defaults:
  - /arm@arms.control: plain
  - /arm@arms.aa: noop
  - override /provider: simulated

hypothesis: Cutting long tool output lowers the cost per solved task.
arms:
  truncate:
    interventions: [{kind: truncate, head: 400, tail: 400}]
analysis: {control: control}
limits: {steps: 30, seconds: 600, cost_usd: 0.2}

next: |
  Next, the same on a real model, which needs ANTHROPIC_API_KEY and Docker:
    tarebench run +experiment=quickstart provider=anthropic budget_usd=3
  Then an experiment large enough for a verdict (see docs/reference/suites.md):
    tarebench run +experiment=swebench_served budget_usd=40
