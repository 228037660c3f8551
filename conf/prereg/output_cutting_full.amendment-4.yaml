# Written by `tarebench register`. Never edit it: add an amendment with --amend REASON.
schema: 1
experiment: output_cutting_full
hypothesis: The savings of routing (r) and of compacting output (o) compose as (1 − r)(1 − o), and third-party cutters
  lower the cost per solved task too.
written: '2026-12-29'
amendment: 4
reason: 'Before any run: the arms share the control''s calls until they first change something, which costs less
  and estimates the same ratio'
changes:
- 'provider.endpoints: was None, now {}'
- 'suite.grader.guards: was None, now ''all'''
- 'coupled: was None, now True'
amends: 95eb49cccf7a9728f60458115b81d3fa6a15010a031d08931e73a8a735904b9c
budget_usd: 300.0
left_open:
  versions: 'Not installed where the lock was written: wrapper. A run''s manifest records the versions that it used.'
terms:
  primary_metric: cost_per_solved_ratio
  arms:
    control:
      agent:
        kind: builtin
        max_tokens: null
        command_timeout_s: 120.0
        output_cap: 40000
        caching: true
        delegation: true
        subagent_model: null
        wire: null
      model: claude-sonnet-5-5
      effort: medium
      plan_model: null
      rework: null
      interventions: []
    routing:
      agent:
        kind: builtin
        max_tokens: null
        command_timeout_s: 120.0
        output_cap: 40000
        caching: true
        delegation: true
        subagent_model: null
        wire: null
      model: claude-sonnet-5-5
      effort: medium
      plan_model: null
      rework: null
      interventions:
      - kind: router
        small: claude-haiku-5-5
        mid: claude-sonnet-5-5
        frontier: claude-opus-5-5
        command: []
        timeout_s: 10.0
        min_confidence: 0.6
        floor: small
        quotas: {}
        efforts: {}
        holdout: 0.0
    compactor:
      agent:
        kind: builtin
        max_tokens: null
        command_timeout_s: 120.0
        output_cap: 40000
        caching: true
        delegation: true
        subagent_model: null
        wire: null
      model: claude-sonnet-5-5
      effort: medium
      plan_model: null
      rework: null
      interventions:
      - kind: compact
        alike: 3
        entries: 40
    routing_headroom:
      agent:
        kind: builtin
        max_tokens: null
        command_timeout_s: 120.0
        output_cap: 40000
        caching: true
        delegation: true
        subagent_model: null
        wire: null
      model: claude-sonnet-5-5
      effort: medium
      plan_model: null
      rework: null
      interventions:
      - kind: router
        small: claude-haiku-5-5
        mid: claude-sonnet-5-5
        frontier: claude-opus-5-5
        command: []
        timeout_s: 10.0
        min_confidence: 0.6
        floor: small
        quotas: {}
        efforts: {}
        holdout: 0.0
      - kind: proxy
        image: null
        build: shipped:headroom
        files: null
        version: 0.42.0
        command: headroom proxy --host 127.0.0.1 --port $PORT --anthropic-api-url $UPSTREAM --no-cache --no-rate-limit
          --retry-max-attempts 1 --no-subscription-tracking --no-telemetry
        env:
          HEADROOM_BEACON: 'off'
          HEADROOM_OFFLINE: 1
          DO_NOT_TRACK: 1
          LITELLM_LOCAL_MODEL_COST_MAP: 'True'
        health: /livez
        start_s: 300.0
        saved_header: x-headroom-tokens-saved
    cutter:
      agent:
        kind: builtin
        max_tokens: null
        command_timeout_s: 120.0
        output_cap: 40000
        caching: true
        delegation: true
        subagent_model: null
        wire: null
      model: claude-sonnet-5-5
      effort: medium
      plan_model: null
      rework: null
      interventions:
      - kind: wrapper
        image: null
        build: null
        files: tools/rtk
        version: ''
        command: $KIT/rtk rewrite
        env: {}
        rewrites:
        - 0
        - 3
        declines:
        - 1
        - 2
    both:
      agent:
        kind: builtin
        max_tokens: null
        command_timeout_s: 120.0
        output_cap: 40000
        caching: true
        delegation: true
        subagent_model: null
        wire: null
      model: claude-sonnet-5-5
      effort: medium
      plan_model: null
      rework: null
      interventions:
      - kind: router
        small: claude-haiku-5-5
        mid: claude-sonnet-5-5
        frontier: claude-opus-5-5
        command: []
        timeout_s: 10.0
        min_confidence: 0.6
        floor: small
        quotas: {}
        efforts: {}
        holdout: 0.0
      - kind: compact
        alike: 3
        entries: 40
  analysis:
    control: control
    contrasts: []
    margin: 0.14
    alpha: 0.05
    fixed_tasks: true
    on_these_tasks: true
    gates:
    - name: within 5 points of the control
      require:
      - metric: solve_rate_change
        bound: value
        at_least: -0.05
        at_most: null
      arm: null
      control: null
      categories: []
      voids: true
      decides: false
    - name: routing earns its place
      require:
      - metric: cost_per_solved_ratio
        bound: value
        at_least: null
        at_most: 0.9
      - metric: cost_per_solved_ratio
        bound: interval
        at_least: null
        at_most: 1.0
      arm: both
      control: compactor
      categories: []
      voids: false
      decides: true
    looks:
    - 0.5
    spending: 1.0
    futility: null
    tiers: null
    composition:
      first: routing
      second: compactor
      both: both
  limits:
    steps: 150
    seconds: 3600.0
    cost_usd: 3.0
  repeats: 12
  seed: 0
  coupled: true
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
    endpoints: {}
    serves: null
  sandbox:
    kind: docker
    memory: 4g
    pids: 512
    cpus: null
    base_image: debian:bookworm-slim
    platform: linux/amd64
  suite:
    name: agentic
    real: false
    grader:
      kind: hidden_tests
      timeout_s: 300.0
      guards: all
  upstream: real
  prices:
    claude-haiku-5-5:
      prices:
      - input: 0.1
        output: 0.5
        cache_read: 0.01
        cache_write_5m: 0.125
        cache_write_1h: 0.2
        long_prompt:
          input: 0.5
          output: 2.5
          cache_read: 0.05
          cache_write_5m: 0.625
          cache_write_1h: 1.0
          above: 100000
      factors:
        batch: 0.5
        us: 1.1
      web_search_usd: 0.01
    claude-opus-5-5:
      prices:
      - input: 4.0
        output: 20.0
        cache_read: 0.2
        cache_write_5m: 5.0
        cache_write_1h: 8.0
      factors:
        batch: 0.5
        us: 1.1
        fast: 2.0
      web_search_usd: 0.01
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
    router_cues: e49e5d4a81914ef6
    kit:headroom@931fd099: 0.42.0 931fd09934754908
    hidden_tests: cc0b427cef2f64d7
  tasks:
    desk-agent-wishlist: sha256:7eb5970954002e64
    desk-agents-who-leave: sha256:18b30887bce7b9d3
    desk-document-functions: sha256:87c342582b5a68bb
    desk-harden-password-reset: sha256:aca6d9ceffe8264b
    desk-merge-tickets: sha256:c6b7b1dd449bf1c3
    desk-name-the-limits: sha256:0a5d765846e68131
    desk-pause-the-clock: sha256:a76a5e912d3e1097
    desk-server-errors: sha256:2cd3b2aa5124300d
    pipeline-build-insights: sha256:0050fc9cfbf6fea5
    pipeline-cache-soak-failures: sha256:e127fa6a0b8e5698
    pipeline-four-parsers: sha256:a2fc6f632941fec9
    pipeline-matrix-jobs: sha256:596631dd6e474d35
    pipeline-mirror-unit-tests: sha256:31f8a3d5a6e03da5
    pipeline-plan-wide-jobs: sha256:d0d278d52fa77040
    pipeline-safe-artifact-cleanup: sha256:77b2100498eeb9d4
    pipeline-wrong-deploy-target: sha256:e81ef031ee6b5557
    shop-back-office-tools: sha256:b2728e8dc6f6d6d7
    shop-double-charges: sha256:74e54e32e5c78cbe
    shop-partial-returns: sha256:2e2f59027e991dd2
    shop-recorded-quotes-drift: sha256:1ec33be81b73836e
    shop-rename-abbreviations: sha256:56d3b07a6b58716c
    shop-settlement-false-alarms: sha256:376f977ce2a0809e
    shop-stacked-coupons: sha256:697c1d994913045a
    shop-webhook-signatures: sha256:677702999b0e7485
seal: 1c43db6de2e3c21ea8761ee5a6e6c75c9b344a05e13ae87a9d35fe88d1862bdc
