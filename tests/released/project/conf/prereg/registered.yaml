# Written by `tarebench register`. Never edit it: add an amendment with --amend REASON.
schema: 1
experiment: registered
hypothesis: Cutting output saves.
written: '2026-12-26'
budget_usd: 5.0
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
      model: own-model
      effort: xhigh
      plan_model: null
      rework: null
      interventions: []
    cut:
      agent:
        kind: builtin
        max_tokens: 16000
        command_timeout_s: 120.0
        output_cap: 40000
        caching: true
        delegation: false
        subagent_model: null
      model: own-model
      effort: xhigh
      plan_model: null
      rework: null
      interventions:
      - kind: truncate
        head: 2000
        tail: 2000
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
    steps: 50
    seconds: 1800.0
    cost_usd: 1.0
  repeats: 2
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
    base_url: null
    serves: null
  sandbox:
    kind: local
  suite:
    name: tasks
    real: false
    grader:
      kind: hidden_tests
      timeout_s: 300.0
  upstream: unverified
  prices:
    own-model:
      prices:
      - input: 2.0
        output: 10.0
        cache_read: 0.1
        cache_write_5m: 2.5
        cache_write_1h: 4.0
  versions:
    builtin_prompts: 8b885e9ffa99ea21
    hidden_tests: cc0b427cef2f64d7
  tasks:
    median: sha256:d7e02b85edf93f84
seal: a50e68adb6da9343228893934affb4e103b3ed43ea90b091df0e181063668f5e
