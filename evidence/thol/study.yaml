schema: 1
title: Token-Harness Optimizer Leaderboard
by: THOL
credit: THOL's contributors
makes: tokenade
source: https://github.com/pi-infected/token-harness-optimizer-leaderboard
licence: MIT
cautions:
  - THOL is kept by the author of tokenade, who declares that.
  - >-
    One task is 54% of the control's spend. Our figure divides total dollars, so that task weighs most in it. The
    authors' figures are geometric means, which weigh tasks alike, and their headline covers the 7 longest tasks only.
  - Nearly every trial is solved, so the tasks say little about quality.
  - The arms ran mostly on different days.
  - We read the trials on Claude Code 2.1.206. The file also holds earlier ones on 2.1.183.
file:
  commit: 5ee6ea7f81dc21db1aae8d359cda3e1f7ded6dde
  path: results.sqlite
  sha256: de4b36f123f4ebd8c8992c17346d763831e3746306acc5cd5f980da94cfd7739
  table: runs
  where: {claude_version: 2.1.206 (Claude Code)}
  columns: {arm: competitor, repeat: rep, solved: success, cost_usd: total_cost_usd}
runs:
  july:
    agent: Claude Code 2.1.206
    model: Sonnet 4.6
    tasks: THOL's own tasks
    date: 2026-07
    control: control
    arms:
      tokenade:
        version: 0.8.13
        claim: 38.9% less on the 7 longest tasks. Over all 17, 0.768 times the control's cost.
      caveman:
        version: 1.9.0
        claim: 13.6% less on the 7 longest tasks. Over all 17, 0.981 times the control's cost.
      rtk:
        version: 0.42.3
        claim: 7.1% more on the 7 longest tasks. Over all 17, 1.052 times the control's cost.
      lean-ctx:
        version: 3.8.4
        claim: 10.3% more on the 7 longest tasks. Over all 17, 1.234 times the control's cost.
      headroom:
        version: 0.27.0
        claim: 52.8% more on the 7 longest tasks. Over all 17, 1.557 times the control's cost.
      claude-token-efficient:
        version: b32fa8b
        claim: 11.6% less on the 7 longest tasks. Over all 17, 0.952 times the control's cost.
      code-review-graph:
        version: 2.3.6
        claim: 8.5% less on the 7 longest tasks. Over all 17, 1.011 times the control's cost.
        cautions: [The file records no call to its tools.]
      codegraph:
        version: 0.9.9
        claim: 7.6% less on the 7 longest tasks. Over all 17, 1.049 times the control's cost.
        cautions: [The file records a call to its tools in 4 of 170 trials.]
      edgee:
        version: 0.2.13
        claim: 14.7% less on the 7 longest tasks. Over all 17, 1.009 times the control's cost.
      graphify:
        version: 0.8.49
        claim: 3.3% less on the 7 longest tasks. Over all 17, 0.991 times the control's cost.
        cautions: [The file records no call to its tools.]
      ponytail:
        version: main
        claim: 3.5% less on the 7 longest tasks. Over all 17, 0.958 times the control's cost.
      squeez:
        version: 1.22.1
        claim: 6.9% less on the 7 longest tasks. Over all 17, 1.010 times the control's cost.
