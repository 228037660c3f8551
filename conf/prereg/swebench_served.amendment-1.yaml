# Written by `tarebench register`. Never edit it: add an amendment with --amend REASON.
schema: 1
experiment: swebench_served
hypothesis: On SWE-bench Lite, distil's served path lowers the cost per solved task and loses at most 5 points of
  solve rate.
written: '2026-12-26'
amendment: 1
reason: Effort is medium, as in distil's own runs, with which this is to be compared. No run had begun.
changes:
- 'arms.plain.effort: was None, now ''medium'''
- 'arms.served.effort: was None, now ''medium'''
- 'prices.claude-sonnet-5-5.prices.1.since: was ''2026-11-01'', now ''2026-10-07'''
amends: 50f88d3678e43d9738feda6374ddb6746c74e9ac11c4750ff1c4df17246a3ece
budget_usd: 40.0
left_open:
  tasks: The tasks could not be fetched where the lock was written, so it fixes their source and number and not
    their hashes. A run's manifest records the revision and the hashes.
terms:
  primary_metric: cost_per_solved_ratio
  arms:
    plain:
      agent:
        kind: builtin
        max_tokens: 16000
        command_timeout_s: 120.0
        output_cap: 40000
        caching: true
        delegation: false
        subagent_model: null
      model: claude-sonnet-5-5
      effort: medium
      plan_model: null
      rework: null
      interventions: []
    served:
      agent:
        kind: builtin
        max_tokens: 16000
        command_timeout_s: 120.0
        output_cap: 40000
        caching: true
        delegation: false
        subagent_model: null
      model: claude-sonnet-5-5
      effort: medium
      plan_model: null
      rework: null
      interventions:
      - kind: distil
        expand: true
        refetch: true
  analysis:
    control: plain
    contrasts: []
    margin: 0.05
    alpha: 0.05
    fixed_tasks: false
    gates: []
    looks: []
    spending: 2.0
    futility: null
    tiers: null
    composition: null
  limits:
    steps: 60
    seconds: 1800.0
    cost_usd: 1.0
  repeats: 1
  seed: 0
  exclusions:
    faults:
    - budget
    - engine_fault
    - grader_fault
    - interrupted
    - provider_outage
    - provider_rejected
    - request_rejected
    - usage_limit
    retries: 2
    then: the block leaves every arm
  provider:
    kind: anthropic
    base_url: https://api.anthropic.com
    serves: null
  sandbox:
    kind: docker
    memory: 4g
    pids: 512
    cpus: null
    base_image: debian:bookworm-slim
    platform: linux/amd64
  suite:
    name: swebench_lite
    real: true
    grader:
      kind: swebench
      timeout_s: 1800.0
      network: null
  upstream: real
  prices:
    claude-sonnet-5-5:
      prices:
      - input: 2.0
        output: 10.0
        cache_read: 0.2
        cache_write_5m: 2.5
        cache_write_1h: 4.0
      - input: 2.0
        output: 10.0
        cache_read: 0.1
        cache_write_5m: 2.5
        cache_write_1h: 4.0
        since: '2026-10-07'
      factors:
        batch: 0.5
        us: 1.1
      web_search_usd: 0.01
  versions:
    builtin_prompts: 8b885e9ffa99ea21
    distil-llm: 1.58.0
    swebench: 5.0.2
    swebench_program: 086e655f8a8746a9
  tasks:
    kind: swebench
    path: null
    only: []
    limit: null
    dataset: SWE-bench/SWE-bench_Lite
    split: test
    revision: main
    size: 300
    count: 300
seal: 0692aff8fd4531437ea22b8fb2433587205d4271cc166311b473d6b6bf0325ce
