# @package _global_
# tarebench run +experiment=calibration
# Free and offline. study.scale=10 runs ten times the experiments; study.scenarios.NAME=null leaves one out.
hypothesis: >-
  With no true saving, at most 5% of cost verdicts are false. With a true loss equal to the margin, at most
  3% of runs read non-inferior. The power that `plan` predicts is within 5 points of the simulated one.
  Where faults that fall on the arm leave no true saving, at most 3% of runs read saves. Faults that hit 2% of
  calls in every arm, or one stray fault, cost under 5 points of power.

# A world is tarebench.stats.simulate.World, and a size is [tasks, repeats].
study:
  kind: calibration
  scenarios:
    no_effect:
      asks: cost
      label: No effect
      sizes: &cost_sizes [[6, 1], [10, 3], [40, 3], [300, 1]]
      experiments: 700
    heavy_tails:
      asks: cost
      label: Heavy tails
      world: {task_sd: 2, interaction_sd: 0.6, run_sd: 1}
      sizes: *cost_sizes
      experiments: 700
    low_rate:
      asks: cost
      label: 15% solved
      world: {solve_rate: 0.15}
      sizes: *cost_sizes
      experiments: 700
    unequal_rates:
      asks: cost
      label: 50% solved against 80%
      world: {change: -0.3}
      sizes: *cost_sizes
      experiments: 700
    steady_costs:
      asks: cost
      label: 80% against 95%, steady costs
      world: {solve_rate: 0.95, change: -0.15, task_sd: 0.5, interaction_sd: 0.05, run_sd: 0.1}
      sizes: [[6, 1], [10, 1], [40, 3]]
      experiments: 700
    looks:
      asks: cost
      label: Looks at 0.5 and 0.75
      looks: [0.5, 0.75]
      sizes: [[10, 3], [40, 3], [300, 1]]
      experiments: 400

    loss:
      asks: quality
      label: 80% solved
      world: {change: -0.05}
      sizes: [[6, 1], [24, 1], [100, 1], [300, 1], [300, 3]]
      experiments: 3000
    loss_low_rate:
      asks: quality
      label: 30% solved
      world: {change: -0.05, solve_rate: 0.3, task_share: 0.5}
      sizes: [[24, 3], [300, 1]]
      experiments: 3000
    loss_high_rate:
      asks: quality
      label: 98% solved
      world: {change: -0.05, solve_rate: 0.98, task_share: 0.5}
      sizes: [[100, 1], [300, 1]]
      experiments: 3000
    tasks_lost:
      asks: quality
      label: 98%, whole tasks lost
      world: {change: -0.05, solve_rate: 0.98, task_share: 0.5, concentration: 1}
      sizes: [[24, 6], [100, 3], [300, 3]]
      experiments: 3000
    loss_fixed_tasks:
      asks: quality
      label: 80% solved, fixed tasks
      world: {change: -0.05}
      fixed_tasks: true
      sizes: [[24, 6], [40, 3]]
      experiments: 3000
    loss_looks:
      asks: quality
      label: A look at 0.5
      world: {change: -0.05, ratio: 0.5}
      looks: [0.5]
      sizes: [[100, 2]]
      experiments: 700

    few_tasks:
      asks: power
      label: Saves 60%, margin 40
      world: {ratio: 0.4}
      margin: 0.4
      sizes: [[6, 1], [10, 3]]
      experiments: 1000
    small_suite:
      asks: power
      label: Saves 25%, margin 10, fixed tasks
      world: {ratio: 0.75}
      margin: 0.1
      fixed_tasks: true
      sizes: [[24, 4]]
      experiments: 1000
    large_suite:
      asks: power
      label: Saves 10%, margin 5
      world: {ratio: 0.9, solve_rate: 0.7, task_share: 0.8, task_sd: 0.7, run_sd: 0.2}
      sizes: [[300, 1], [150, 4]]
      experiments: 1000
    power_heavy_tails:
      asks: power
      label: Saves 70%, heavy tails
      world: {ratio: 0.3, task_sd: 2, interaction_sd: 0.6, run_sd: 1}
      margin: 0.2
      sizes: [[40, 1]]
      experiments: 1000
    power_low_rate:
      asks: power
      label: Saves 50%, 27% solved against 30%
      world: {ratio: 0.5, solve_rate: 0.3, change: -0.03}
      margin: 0.2
      sizes: [[40, 2]]
      experiments: 1000
    power_looks:
      asks: power
      label: Saves 25%, a look at 0.5
      world: {ratio: 0.75}
      margin: 0.15
      looks: [0.5]
      sizes: [[40, 4]]
      experiments: 1000

    # Faults are tarebench.stats.faults.Faults. The world is what the graded trials show.
    faults_lose_tasks:
      asks: faults
      label: Saves 20% when graded; 15% of tasks lost at three times the cost
      world: &steady {ratio: 0.8, solve_rate: 0.95, task_share: 0.8, task_sd: 0.7, run_sd: 0.2}
      faults: {lost: 0.15, wasted: 3}
      margin: 0.1
      sizes: &fault_sizes [[100, 1], [300, 1]]
      experiments: 700
    faults_restart:
      asks: faults
      label: Saves 20% when graded; restarts on half the tasks use up exactly that
      world: *steady
      faults: {restarted: 0.5, wasted: 0.5}
      margin: 0.1
      sizes: *fault_sizes
      experiments: 700
    faults_at_margin:
      asks: faults
      label: Saves 20% when graded; tasks lost at no cost use up the margin
      world: *steady
      faults: {lost: 0.1053, wasted: 0}
      margin: 0.1
      sizes: *fault_sizes
      experiments: 700
    even_faults:
      asks: fault_power
      label: Saves 10%; 2% of calls fail in both arms, 4 calls a trial
      world: &small_saving {ratio: 0.9, solve_rate: 0.95, task_share: 0.8, task_sd: 0.7, run_sd: 0.2}
      faults: {failed_calls: 0.02, calls: 4}
      margin: 0.1
      sizes: *fault_sizes
      experiments: 1000
    even_faults_long:
      asks: fault_power
      label: Saves 10%; 2% of calls fail in both arms, 36 calls a trial
      world: *small_saving
      faults: {failed_calls: 0.02, calls: 36}
      margin: 0.1
      sizes: *fault_sizes
      experiments: 1000
    stray_fault:
      asks: fault_power
      label: Saves 20%; one trial of the arm is lost
      world: *steady
      faults: {stray: 1}
      margin: 0.1
      sizes: *fault_sizes
      experiments: 1000

    # With on_these_tasks, a world's ratio is true of each experiment's own tasks.
    these_even:
      asks: cost
      label: On these tasks, no effect on any
      world: {interaction_sd: 0}
      on_these_tasks: true
      sizes: &few_tasks [[6, 2], [6, 20]]
      experiments: 700
    these_uneven:
      asks: cost
      label: On these tasks, effects that cancel
      world: {interaction_sd: 0.6, run_sd: 0.2, task_share: 0.8}
      on_these_tasks: true
      sizes: *few_tasks
      experiments: 700
    these_heavy_tails:
      asks: cost
      label: On these tasks, heavy tails
      world: {task_sd: 2, interaction_sd: 0.6, run_sd: 1}
      on_these_tasks: true
      sizes: *few_tasks
      experiments: 700
    these_steady_costs:
      asks: cost
      label: On these tasks, 80% against 95%, steady costs
      world: {solve_rate: 0.95, change: -0.15, task_sd: 0.5, interaction_sd: 0.05, run_sd: 0.1}
      on_these_tasks: true
      sizes: [[6, 2], [6, 6]]
      experiments: 700
    these_looks:
      asks: cost
      label: On these tasks, a look at 0.5
      looks: [0.5]
      on_these_tasks: true
      sizes: [[24, 12]]
      experiments: 400
    these_power:
      asks: power
      label: On these tasks, saves 10%, margin 14, a look at 0.5
      world: {ratio: 0.9, solve_rate: 0.7, task_share: 0.8, task_sd: 0.7, run_sd: 0.2}
      margin: 0.14
      looks: [0.5]
      on_these_tasks: true
      sizes: [[24, 12]]
      experiments: 700
    these_power_uneven:
      asks: power
      label: On these tasks, saves 25% unevenly, margin 20
      world: {ratio: 0.75, interaction_sd: 0.6}
      margin: 0.2
      on_these_tasks: true
      sizes: [[6, 20]]
      experiments: 700
