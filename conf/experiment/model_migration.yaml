# @package _global_
# tarebench run +experiment=model_migration budget_usd=300
# Free: add provider=simulated suite.limit=40. Your own recordings: suite.path=FILE_OR_FOLDER.
defaults:
  - override /suite: decision_points

hypothesis: A cheaper model can grade decision equivalence in the incumbent's place.
study:
  kind: equivalence
  compressor: {kind: excerpt}
suite: {sources: [tau_bench]}
arms:
  incumbent: {model: claude-opus-4-8}
  candidate: {model: claude-sonnet-5-5, effort: low}
repeats: 2
analysis:
  incumbent: incumbent
  metric: equiv_expand_act
  # The fifth gate, the mechanism, takes a written explanation: tarebench migration RUN --explain "candidate=…"
  gates:
    quality: {metric: change_lower_bound, at_least: -0.05}
    self-agreement: {metric: self_agreement_change, at_least: 0}
    control: {metric: control_ratio, at_least: 0.8}
    cost: {metric: cost_ratio, at_most: 0.85}
limits: {steps: 8, cost_usd: 5.0}  # for each view
