# @package _global_
# tarebench run +experiment=routing_four_arm budget_usd=150
defaults:
  - override /suite: agentic

hypothesis: >-
  Planning on the frontier tier and executing on the mid one, then routing subagents, then compacting
  output, each lower the cost per accepted run.
agent: {delegation: true}
model: claude-sonnet-5-5
effort: medium
arms:
  A:
    model: claude-opus-5-5
  B:
    plan_model: claude-opus-5-5
  C:
    plan_model: claude-opus-5-5
    interventions: [{kind: router}]
  D:
    plan_model: claude-opus-5-5
    interventions: [{kind: router}, {kind: compact}]
limits: {steps: 150, seconds: 3600, cost_usd: 3.0}
# With these repeats and this margin, `plan` puts the chance of `saves` above 80%.
repeats: 6
analysis:
  control: A
  contrasts:
    - {arm: B, control: A}
    - {arm: C, control: B}
    - {arm: D, control: C}
  margin: 0.12
  fixed_tasks: true
  on_these_tasks: true
