schema: 1
title: context-guru's benchmarks
by: The context-guru project
makes: context-guru
source: https://github.com/rossoctl/context-guru
runs:
  verified:
    agent: Claude Code
    model: Sonnet 5
    tasks: 50 of SWE-bench Verified
    source: https://github.com/rossoctl/context-guru/blob/b9ac95eb0382d65f814f6550c0c36bcdadce94f8/docs/results/comparison.md
    reported: {solved: 43, cost_usd: 31.98}
    arms:
      context-guru:
        claim: 13.2% less in total cost.
        cautions: [The authors say that this is an earlier pipeline than the one that they now ship.]
        reported: {solved: 44, cost_usd: 27.77}
      headroom: {claim: 5.3% less in total cost., reported: {solved: 40, cost_usd: 30.30}}
      rtk: {claim: 9.0% less in total cost., reported: {solved: 43, cost_usd: 29.09}}
  terminal-bench:
    <<: &terminal
      agent: Claude Code
      model: Sonnet 5
      tasks: 89 of Terminal-Bench 2.0
      source: https://github.com/rossoctl/context-guru/blob/134067f683cde10096b67521086672ff5dccbd5e/docs/results/terminal-bench-comparison.md
      cautions:
        - The authors say that six trials of the control stopped almost at once, which makes the control look cheap.
        - The control had less time on most tasks than the other arms. The authors judge that fair.
      reported: {solved: 56, cost_usd: 100.81}
    arms:
      context-guru:
        setting: its earlier pipeline
        claim: 1.7% more in total cost, but 9.8% less without the six tasks on which the control stopped early.
        reported: {solved: 58, cost_usd: 102.55}
      headroom:
        claim: 13.8% more in total cost, but about 16% less without the six tasks on which the control stopped early.
        reported: {solved: 64, cost_usd: 114.75}
      rtk:
        claim: 17.9% more in total cost, and about 6% more without the six tasks on which the control stopped early.
        reported: {solved: 55, cost_usd: 118.83}
  terminal-bench-later:
    <<: *terminal
    date: 2026-08-10
    arms:
      context-guru:
        setting: a later pipeline
        claim: 5.8% less in total cost.
        cautions: [The control is reused. The pipeline's parts were chosen after the earlier run on these tasks.]
        reported: {solved: 65, cost_usd: 94.95}
