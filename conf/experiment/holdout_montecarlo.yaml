# @package _global_
# tarebench run +experiment=holdout_montecarlo
# Free and offline. study.scale=0.1 runs a tenth of the histories; study.scenarios.NAME=null leaves one out.
hypothesis: >-
  On the same histories, betting needs at most 0.4 of bernstein's median sessions in each row, and a quarter
  or less as a geometric mean. Looking after every session, it leaves out the true ratio in at most 5% of
  histories. The figures of distil's Monte Carlo recur within simulation error.

# A world is tarebench.studies.holdout_montecarlo_worlds.World: by default 4,000 sessions, 5% held out, no
# effect, about $150 a session and a cap of $500. The `published` figures are from github.com/dshakes/distil,
# benchmarks/results/abtest-montecarlo.json, except the medians, which distil 1.58.0's code gave on 40 histories.
study:
  kind: holdout_montecarlo
  scenarios:
    typical:
      asks: speed
      label: 5%, log-sd 1.0, $150
      world: &speed {sessions: 120000, ratio: 0.8, turns_sd: 0}
      histories: 300
      published: {histories: 40, figures: {bernstein: 13500}}
    heavy:
      asks: speed
      label: 5%, log-sd 1.9, $150
      world: {<<: *speed, log_sd: 1.9}
      histories: 600
      published: {histories: 40, figures: {bernstein: 69600}}
    cheap:
      asks: speed
      label: 5%, log-sd 1.0, $20
      world: {<<: *speed, usd_per_turn: 1}
      histories: 300
      published: {histories: 40, figures: {bernstein: 33600}}
    very_cheap:
      asks: speed
      label: 5%, log-sd 1.0, $2
      world: {<<: *speed, usd_per_turn: 0.1}
      histories: 200
      published: {histories: 40, figures: {bernstein: 120000}}
    even:
      asks: speed
      label: 50%, log-sd 1.0, $150
      world: {<<: *speed, rate: 0.5, sessions: 20000}
      histories: 600
      published: {histories: 40, figures: {bernstein: 3800}}

    no_effect:
      asks: errors
      label: No effect, 5%
      log_sds: &log_sds [0.6, 1.0, 1.5, 2.0]
      histories: 2000
      published: {histories: 200, figures: {bernstein: 0}}
    no_effect_even:
      asks: errors
      label: No effect, 50%
      world: {rate: 0.5}
      log_sds: *log_sds
      histories: 2000
      published: {histories: 200, figures: {bernstein: 0}}
    saving:
      asks: errors
      label: −20%, 5%
      world: {ratio: 0.8, sessions: 10000}
      log_sds: *log_sds
      histories: 2000
    saving_even:
      asks: errors
      label: −20%, 50%
      world: {ratio: 0.8, rate: 0.5}
      log_sds: *log_sds
      histories: 2000
    long:
      asks: errors
      label: No effect, 50%, long
      world: {rate: 0.5, sessions: 30000}
      histories: 2000
    cheap_no_effect:
      asks: errors
      label: No effect, 5%, $2
      world: {usd_per_turn: 0.1, log_sd: 1.5, sessions: 10000}
      histories: 2000
    drift:
      asks: errors
      label: No effect; projects, rate and model change
      world: {rate: 0.5, late_rate: 0.05, late_turns: 2, projects: 40, project_sd: 1, usd_per_turn: 2}
      histories: 2000

    mixture:
      asks: mixture
      label: Normal mixture
      log_sds: *log_sds
      histories: 500
      published: {histories: 200, figures: {uncapped: [0.04, 0.065, 0.105, 0.105]}}
    power_early:
      asks: power
      label: −20%, 4,000 sessions
      world: {ratio: 0.8}
      histories: 1000
      published: {histories: 66, figures: {bernstein: 0.015}}
    power_late:
      asks: power
      label: −20%, 20,000 sessions
      world: {ratio: 0.8, sessions: 20000}
      histories: 500
      published: {histories: 66, figures: {bernstein: 0.76}}
    reasks:
      asks: reasks
      label: +10%, more re-asks
      world: {ratio: 1.1, reasks: 0.25, rate: 0.5, log_sd: 0.6}
      histories: 500
      published: {histories: 40, figures: {per_session: 0.092, per_task: -0.12}}
    announced:
      asks: rollout
      label: New model, announced
      world: &rollout {sessions: 1200, ratio: 0.8, rate: 0.5, log_sd: 0.6, late_turns: 1.4, announced: true}
      histories: 500
      published: {histories: 100, figures: {before_after: 0.396, bias: 0.019}}
    silent:
      asks: rollout
      label: New model, silent
      world: {<<: *rollout, announced: false}
      histories: 500
      published: {histories: 100, figures: {before_after: 0.396, bias: 0.015, new_era: 0.27}}
    cuped:
      asks: cuped
      label: CUPED, variance
      world: {sessions: 1000, ratio: 0.8, rate: 0.5, log_sd: 0.4, projects: 40, project_sd: 1}
      histories: 500
      published: {histories: 20, figures: {log_level: 0.44}}
    cusum:
      asks: cusum
      label: CUSUM, 1,000 points
      world: {sessions: 1000}
      histories: 1000
      published: {histories: 200, figures: {h8: 0.12, h12: 0}}
