# Written by `tarebench register`. Never edit it: add an amendment with --amend REASON.
schema: 1
experiment: sonnet
hypothesis: Masking old output saves.
written: '2026-12-26'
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
      effort: max
      plan_model: null
      rework: null
      interventions: []
    mask:
      agent:
        kind: builtin
        max_tokens: 16000
        command_timeout_s: 120.0
        output_cap: 40000
        caching: true
        delegation: false
        subagent_model: null
      model: claude-sonnet-5-5
      effort: max
      plan_model: null
      rework: null
      interventions:
      - kind: mask
        keep: 5
        batch: 5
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
    name: tasks
    real: false
    grader:
      kind: hidden_tests
      timeout_s: 300.0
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
        since: '2026-11-01'
      factors:
        batch: 0.5
        us: 1.1
      web_search_usd: 0.01
  versions:
    builtin_prompts: 8b885e9ffa99ea21
    hidden_tests: cc0b427cef2f64d7
  tasks:
    median: sha256:d7e02b85edf93f84
seal: 70e6a551391a956fbdccaf319b7b0ea7f79725ce061e283bf8b1e2ef9a66f66f
