# @package _global_
# tarebench run +experiment=decision_equivalence budget_usd=80
# Free: add provider=simulated suite.limit=40. Your own recordings: suite.path=FILE_OR_FOLDER.
defaults:
  - override /suite: decision_points

hypothesis: >-
  With every tool result compressed and the expand tool on offer, a model chooses the step that it would have
  chosen from the full context.
study:
  kind: equivalence
  compressor: {kind: excerpt}  # or distil, digest, mask, or any other intervention on requests
model: claude-sonnet-5-5
arms:
  grader: {}
analysis: {metric: equiv_served_expand_act, margin: 0.05}
limits: {steps: 8, cost_usd: 5.0}  # for each view
