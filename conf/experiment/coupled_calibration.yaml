# @package _global_
# tarebench run +experiment=coupled_calibration
# Free and offline. study.scale=10 runs ten times the experiments; study.scenarios.NAME=null leaves one out.
hypothesis: >-
  Whether 5%, 25% or all of the tasks fork, at most 5% of cost verdicts on a coupled arm are false, at most 3% of
  runs miss a loss equal to the margin, and a cost interval, wherever one is given, holds the truth 95% of the
  time. Where a quarter of the tasks fork, equal power takes at most a third of the spend.

# A world is tarebench.stats.simulate_coupled.CoupledWorld, and a size is [tasks, repeats].
study:
  kind: coupled_calibration
  scenarios:
    no_effect: &cells
      asks: cost
      label: No effect
      shares: [0.05, 0.25, 1]
      sizes: [[10, 1], [20, 1], [40, 3], [80, 1], [300, 1]]
      experiments: 2000
    offset:
      <<: *cells
      label: Cheaper, and solves as much less
      world: {factor: 0.6, lost: 0.2}
    offset_steady:
      <<: *cells
      label: The same, steady costs
      world: {factor: 0.6, lost: 0.2, solve_rate: 0.95, task_sd: 0.7, run_sd: 0.2}
    loss:
      <<: *cells
      asks: quality
      label: Loses 4 points of 80, margin 4
      margin: 0.04
    halves:
      <<: *cells
      asks: coverage
      label: Half the cost after a fork
      world: {factor: 0.5}
    doubles:
      <<: *cells
      asks: coverage
      label: Twice the cost after a fork
      world: {factor: 2}
    these_halves:
      <<: *cells
      asks: coverage
      label: Half, on these tasks
      world: {factor: 0.5}
      on_these_tasks: true
      sizes: [[10, 6], [24, 12]]

    spend_quarter: &spend
      asks: spend
      label: Half the cost after a fork
      world: {factor: 0.5}
      shares: [0.25]
      sizes: [[1000, 1]]
      experiments: 1000
      most_spend: 0.333
    spend_quarter_tenth:
      <<: *spend
      label: A tenth of the cost after a fork
      world: {factor: 0.1}
    spend_all:
      <<: *spend
      shares: [1]
      most_spend: 1
