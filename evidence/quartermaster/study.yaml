schema: 1
title: Quartermaster's confirmation run
by: narehart
makes: quartermaster
source: https://github.com/narehart/quartermaster
licence: MIT
cautions: [The author registered it beforehand as a confirmation of an earlier run on the same tasks.]
file:
  commit: b3e2abdcd8870df03cd7b843e80111969ce27746
  path: bench/results/swebench_live_powered_results.csv
  sha256: 7407cc9b8b7fe556549831bb0afa604c0258acecef7734159e2a5b0b31b3123e
  columns: {task: instance_id, repeat: rep, solved: resolved, cost_usd: total_cost_usd}
runs:
  live:
    agent: Claude Code
    model: Opus 4.8
    tasks: SWE-bench Live
    control: opus-solo
    arms:
      opus-tuned:
        tool: quartermaster
        claim: 0.66 times the cost per solved task (0.55 to 0.77), at equal quality.
