# @package _global_
# tarebench run +experiment=output_cutting budget_usd=200
defaults:
  - /arm@arms.control: plain
  - /arm@arms.routing: routing
  - /arm@arms.compactor: compactor
  - override /suite: agentic

hypothesis: The savings of routing (r) and of compacting output (o) compose as (1 − r)(1 − o).
agent: {delegation: true}
model: claude-sonnet-5-5
effort: medium
arms:
  both:
    interventions: [{kind: router}, {kind: compact}]
limits: {steps: 150, seconds: 3600, cost_usd: 3.0}
# With these repeats and this margin, `plan` puts the chance of `saves` above 80%.
repeats: 12
coupled: true
analysis:
  control: control
  margin: 0.14
  fixed_tasks: true
  on_these_tasks: true
  looks: [0.5]  # half the repeats, doubled once if the second gate is undecided
  spending: 1
  composition: {first: routing, second: compactor, both: both}
  gates:
    - name: within 5 points of the control
      voids: true
      require:
        - {metric: solve_rate_change, bound: value, at_least: -0.05}
    - name: routing earns its place
      arm: both
      control: compactor
      decides: true
      require:
        - {metric: cost_per_solved_ratio, bound: value, at_most: 0.9}
        - {metric: cost_per_solved_ratio, bound: interval, at_most: 1}
