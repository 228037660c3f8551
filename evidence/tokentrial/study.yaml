schema: 1
title: TokenTrial
by: TokenTrial
credit: Ashish Bisht
source: https://github.com/bishtashish708/tokentrial
licence: MIT
cautions:
  - The tasks are small and made for the purpose, and nearly every trial is solved.
  - Costs are list-price equivalents of work on a subscription.
runs:
  v0.3-sonnet:
    <<: &later
      tasks: 18 of TokenTrial's own tasks
      date: 2026-11-13
      source: https://github.com/bishtashish708/tokentrial/blob/3ae22864e90e5444940a9bf2bde29f9ba9427e29/results/v0.3/FINDINGS.md
      reported: {}
    agent: Claude Code 2.1.322
    model: Sonnet 5.5
    arms:
      rtk:
        version: 1.2.0
        claim: Unclear over all 18 tasks, but 36% more (5% to 114%) on the four that use the shell most.
        reported: {ratio: 1.05, interval: [0.92, 1.21], level: 0.95}
      caveman:
        version: 4.1.0
        claim: Dearer. Its instructions add to every session, and Sonnet's output did not get shorter.
        cautions: &hook [The control has a hook that does nothing.]
        reported: {ratio: 1.25, interval: [1.12, 1.44], level: 0.95}
      headroom:
        version: 0.42.0
        claim: &none No difference is shown. It cut about 2% of the input.
        cautions:
          - &passing The control is Headroom's own proxy with compression off, so this is the effect of compression alone.
        reported: {ratio: 0.98, interval: [0.91, 1.07], level: 0.95}
  v0.3-haiku:
    <<: *later
    date: 2026-11-12
    agent: Claude Code 2.1.252 and 2.1.322
    model: Haiku 5.5
    arms:
      rtk-1.2:
        tool: rtk
        version: 1.2.0
        claim: Unclear over all 18 tasks, and 22% more (1% less to 60% more) on the four that use the shell most.
        reported: {ratio: 1.05, interval: [0.94, 1.18], level: 0.95}
      rtk-1.1:
        tool: rtk
        version: 1.1.0
        claim: Unclear over all 18 tasks, but 38% more (9% to 81%) on the four that use the shell most.
        reported: {ratio: 1.04, interval: [0.90, 1.22], level: 0.95}
      caveman-4.1:
        tool: caveman
        version: 4.1.0
        claim: &noise No difference is shown. Its instructions cost about what the shorter output saves.
        cautions: *hook
        reported: {ratio: 0.92, interval: [0.81, 1.05], level: 0.95}
      caveman-4.0:
        tool: caveman
        version: 4.0.1
        claim: *noise
        cautions: *hook
        reported: {ratio: 0.90, interval: [0.79, 1.04], level: 0.95}
      headroom:
        version: 0.42.0
        claim: *none
        cautions:
          - *passing
          - The authors found that this control itself cost 17% more (3% to 32%) than a hook that does nothing.
        reported: {ratio: 0.94, interval: [0.81, 1.08], level: 0.95}
  v0.2:
    <<: &earlier {agent: Claude Code 2.1.252, model: Haiku 5.5, tasks: TokenTrial's own tasks, date: 2026-11-12}
    source: https://github.com/bishtashish708/tokentrial/blob/798d80230caae796504394a5227e91da0d1d4e59/results/v0.2/FINDINGS.md
    result: tokentrial_pilot/v0.2
    cautions: [An arm that changes nothing came out 11% dearer than the control.]
    arms:
      rtk:
        version: 1.1.0
        claim: 36% more per solved task (17% to 53%), since the agent took more turns.
        cautions:
          - The authors' next run found 4% more over 18 tasks, and again 38% more on the four that use the shell most.
      caveman:
        version: 4.0.1
        claim: 9% less (21% less to 5% more), and no difference from a hook that does nothing.
        cautions: ["Any hook at a session's start, caveman's too, made this Claude Code skip a background call."]
  pilot:
    <<: *earlier
    source: https://github.com/bishtashish708/tokentrial/blob/68657a87824749f084e7723165ff2abf74a0ce7a/results/pilot-v0.1/FINDINGS.md
    result: tokentrial_pilot/2026-11-12
    superseded: The authors' v0.2 has twice the tasks and more repeats.
    arms:
      rtk: {version: 1.1.0, claim: "15% less (38% less to 10% more), which is within the noise."}
      caveman:
        version: 4.0.1
        claim: 29% less (46% to 14% less), almost all of it from a background call that Claude Code skipped.
