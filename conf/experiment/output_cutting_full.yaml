# @package _global_
# tarebench run +experiment=output_cutting_full budget_usd=300
# The last arm needs rtk's binary at tools/rtk. For another cutter, add arm@arms.cutter=distil_proxy.
defaults:
  - /arm@arms.control: plain
  - /arm@arms.routing: routing
  - /arm@arms.compactor: compactor
  - /arm@arms.routing_headroom: routing_headroom
  - /arm@arms.cutter: rtk
  - override /suite: agentic

hypothesis: >-
  The savings of routing (r) and of compacting output (o) compose as (1 − r)(1 − o),
  and third-party cutters lower the cost per solved task too.
agent: {delegation: true}
model: claude-sonnet-5-5
effort: medium
arms:
  both:
    interventions: [{kind: router}, {kind: compact}]
limits: {steps: 150, seconds: 3600, cost_usd: 3.0}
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
