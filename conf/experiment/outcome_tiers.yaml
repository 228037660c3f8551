# @package _global_
# tarebench run +experiment=outcome_tiers budget_usd=80
defaults:
  - override /suite: outcome

hypothesis: A cheaper tier costs less per solved task, and the small one keeps up on trivial and simple tasks.
effort: medium
arms:
  frontier: {model: claude-opus-5-5}
  mid: {model: claude-sonnet-5-5}
  small: {model: claude-haiku-5-5}
# With these repeats and this margin, `plan --saving 40%` puts the chance of `saves` above 80%.
repeats: 4
analysis:
  control: frontier
  margin: 0.10
  fixed_tasks: true
  tiers: {small: small, mid: mid, frontier: frontier}
  gates:
    - name: small keeps up on easy tasks
      arm: small
      categories: [trivial, simple]
      require:
        - {metric: solve_rate_change, bound: value, at_least: -0.05}
