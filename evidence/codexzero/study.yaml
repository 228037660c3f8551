schema: 1
title: CodexZero's Terminal-Bench replication
by: Prompt Savings
credit: The Prompt Savings contributors
makes: codexzero
source: https://github.com/Retro2512/CodexZero
licence: MIT
cautions:
  - The authors registered it beforehand, and the date is that of the registration.
  - The authors discarded two earlier waves whole, because of faults in the containers, and ran every trial again.
  - Costs are list-price equivalents.
file:
  commit: 9c7908f989c994c413153c4509f365c802a8357c
  path: reports/terminal-bench-2.1-replication/trials.json
  sha256: 265680be55e3d3bdd09c5ab1d933d88f396605b33e1b163d19a4ab25d80f5a4c
  columns: {arm: config, repeat: repetition, solved: passed, cost_usd: provider.official_api_equivalent_cost_usd}
runs:
  replication:
    agent: Codex
    model: gpt-5.6-sol
    tasks: Terminal-Bench 2.1
    date: 2026-07-25
    control: codex
    arms:
      codexzero_safe:
        tool: codexzero
        version: 0.3.0
        claim: 14.6% fewer tokens and 7.4% less in total cost, with the same score.
        cautions: [It changed 1 of 623 outputs. The authors put the difference down mainly to shorter sessions.]
      codex_rtk:
        tool: rtk
        version: 0.42.4
        claim: 15.2% more in total cost, with 32 solved against 29, which may be chance.
        cautions:
          - The agent was given instructions to use rtk, and the file records its use in 28 of 36 trials.
          - By its own count rtk removed only 237 tokens in the whole run, so this says little about its filters.
