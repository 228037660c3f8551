schema: 1
title: distil's benchmarks
by: The distil project
makes: distil
source: https://github.com/dshakes/distil
licence: Apache-2.0
runs:
  lite-1.58:
    <<: &lite
      agent: distil's own agent
      model: Sonnet 5.5, medium effort
      tasks: 299 of SWE-bench Lite
      cautions: ["The median task takes four steps, so there is little history to compress."]
    date: 2026-10-30
    source: https://github.com/dshakes/distil/tree/1161ecb9b379bdcc5ce09744a84f345e0a10dc11/benchmarks/results/swebench-lite-300-headroom-042
    reported: {solved: 209}
    arms:
      distil:
        version: 1.58.0
        claim: &neither No saving on these tasks. A loss of more than 5 tasks in 100 is ruled out.
        reported: {solved: 208, ratio: 1.074, interval: [0.990, 1.163], level: 0.975}
      headroom:
        version: 0.42.0
        claim: *neither
        reported: {solved: 211, ratio: 1.026, interval: [0.954, 1.101], level: 0.975}
  lite-floor:
    <<: *lite
    date: 2026-10-31
    source: https://github.com/dshakes/distil/tree/2dcb567db7768da2e63a3100f92402ba4cfdbc3a/benchmarks/results/swebench-lite-300-distil-floor
    reported: {solved: 209, cost_usd: 7.45}
    arms:
      distil:
        version: unreleased
        setting: 1.58.0 with a floor of 2,000 tokens
        claim: &unshown No difference in cost is shown. A loss of more than 5 tasks in 100 is ruled out.
        cautions: &reused [The control is reused from the run on 1.58.0.]
        reported: {solved: 206, cost_usd: 7.58}
  lite-recall:
    <<: *lite
    date: 2026-10-30
    source: https://github.com/dshakes/distil/tree/1161ecb9b379bdcc5ce09744a84f345e0a10dc11/benchmarks/results/swebench-lite-300-distil-recall
    reported: {solved: 209}
    arms:
      distil:
        version: unreleased
        setting: 1.58.0 with identifier lines kept in view
        claim: *unshown
        cautions: *reused
        reported: {solved: 207, ratio: 1.028, interval: [0.961, 1.098], level: 0.95}
  verified-hard:
    agent: distil's own agent
    model: Sonnet 5.5, max effort
    tasks: 7 long tasks of SWE-bench Verified
    date: 2026-10-06
    source: https://github.com/dshakes/distil/tree/b1b3d38b06dac876975bdeb8fb2b140899ada899/benchmarks/results/swebench-verified-hard-max
    cautions: [The authors registered it beforehand. They call seven tasks a measurement and not a verdict.]
    reported: {}
    arms:
      distil:
        version: 1.57.0
        setting: with auto-reinflate
        claim: >-
          No saving. The lower figure is owed to one trial that crashed early, and on the other six tasks distil
          cost 9.7% more.
        reported: {ratio: 0.84, interval: [0.39, 1.24]}
      rtk:
        version: 0.51.0
        claim: No difference in cost is shown.
        reported: {ratio: 0.85, interval: [0.50, 1.15]}
  head-to-head:
    <<: *lite
    tasks: SWE-bench Lite
    date: 2026-10-05
    source: https://github.com/dshakes/distil/tree/0c89f1c598bc753700bfb43e536e51ee004c4a38/benchmarks/results/swebench-outcome-300-h2h
    result: distil_swebench_lite/head-to-head
    cautions:
      - We leave out the costs, since the authors found that these arms read a cache that others had written.
      - The control is reused from the run of 2026-10-03.
    # Its distil arm is that of lite-medium, below.
    arms:
      rtk: {version: 0.51.0, claim: "A loss of more than 5 tasks in 100 is ruled out."}
      selective:
        tool: selective-context
        version: 0.1.4
        claim: &inconclusive A loss of more than 5 tasks in 100 is not ruled out.
      provider-cm:
        tool: context-management
        setting: starts at 3,000 tokens
        claim: *inconclusive
        cautions: ["The authors call this setting aggressive, and say that it tells nothing of Anthropic's defaults."]
  lite-medium:
    <<: *lite
    tasks: 298 of SWE-bench Lite
    date: 2026-10-03
    source: https://github.com/dshakes/distil/tree/0c89f1c598bc753700bfb43e536e51ee004c4a38/benchmarks/results/swebench-outcome-300-medium
    reported: {solved: 218, cost_usd: 8.52}
    arms:
      distil:
        version: 1.56.3
        claim: The same cost. A loss of more than 5 tasks in 100 is not ruled out.
        reported: {solved: 213, cost_usd: 8.44}
  lite-fix:
    <<: &low {agent: distil's own agent, model: "Sonnet 5.5, low effort", tasks: SWE-bench Lite, date: 2026-10-02}
    source: https://github.com/dshakes/distil/tree/4f4c731a9cb3761e3632845da081ca7b5009e6c4/benchmarks/results/swebench-outcome-300-grepfix
    result: distil_swebench_lite/search-verbatim
    cautions: [The control is reused from the first run.]
    arms:
      distil:
        setting: with the fix that keeps search output whole
        claim: The same total cost, $7.18 in each arm. A loss of more than 5 tasks in 100 is not ruled out.
  lite-first:
    <<: *low
    source: https://github.com/dshakes/distil/tree/ab520310f6d9c350afff993d6336fb0afbfb0027/benchmarks/results/swebench-outcome-300
    result: distil_swebench_lite/2026-10-02
    superseded: It ran before a fix that keeps search output whole. 1.56.3 and 1.58.0 have that fix.
    arms:
      distil:
        setting: before the fix
        claim: 12.4% more in total cost. A loss of more than 5 tasks in 100 is not ruled out.
  terminal-bench:
    agent: Claude Code 2.1.282
    model: Sonnet 5
    tasks: Terminal-Bench 2.1
    date: 2026-09-25
    source: https://github.com/dshakes/distil/tree/b996758efe3736c9fd3e8d4f559dbe97d6b619ee/benchmarks/results/cost_truth/pilot-20260925-145427
    result: distil_terminal_bench/pilot
    cautions: [Two of the control's 20 trials are left out because the other arms' had infrastructure errors.]
    arms:
      distil:
        version: 1.54.0
        claim: &pilot A pilot, from which they draw no verdict on any arm.
        cautions: [This version is older than the fix that keeps search output whole.]
      headroom: {version: 0.38.0, claim: *pilot}
      rtk: {version: 0.50.0, claim: *pilot}
