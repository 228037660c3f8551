# @package _global_
# make demo, or: tarebench run +experiment=demo sandbox=local
defaults:
  - override /provider: simulated

hypothesis: Hiding old tool output lowers the cost per solved task.
arms:
  control: {}
  hide_old_output:
    interventions: [{kind: mask, keep: 3, batch: 1}]
analysis: {control: control}
limits: {steps: 30, seconds: 600, cost_usd: 0.2}
# The arms share their luck, so that eight tasks are enough for a decision. No effect is planted.
provider: {own_luck: 0}

next: |
  Next, docs/tutorial.md takes you through an experiment of your own, also at no cost.
