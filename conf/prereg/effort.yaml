# Written by `tarebench register`. Never edit it: add an amendment with --amend REASON.
schema: 1
experiment: effort
hypothesis: Lower effort costs less per solved task, even with the rework that it causes.
written: '2026-12-25'
budget_usd: 60.0
terms:
  primary_metric: cost_per_solved_ratio
  arms:
    high:
      agent:
        kind: builtin
        max_tokens: 16000
        command_timeout_s: 120.0
        output_cap: 40000
        caching: true
        delegation: false
        subagent_model: null
      model: claude-sonnet-5-5
      effort: high
      plan_model: null
      rework:
        model: claude-sonnet-5-5
        effort: high
      interventions: []
    medium:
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
      rework:
        model: claude-sonnet-5-5
        effort: high
      interventions: []
    low:
      agent:
        kind: builtin
        max_tokens: 16000
        command_timeout_s: 120.0
        output_cap: 40000
        caching: true
        delegation: false
        subagent_model: null
      model: claude-sonnet-5-5
      effort: low
      plan_model: null
      rework:
        model: claude-sonnet-5-5
        effort: medium
      interventions: []
  analysis:
    control: high
    contrasts: []
    margin: 0.1
    alpha: 0.05
    fixed_tasks: true
    gates: []
    looks: []
    spending: 2.0
    futility: null
    tiers: null
    composition: null
  limits:
    steps: 80
    seconds: 1800.0
    cost_usd: 1.0
  repeats: 4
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
    name: outcome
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
    complex-async-pool-cancellation: sha256:bcdad9e76198c853
    complex-catalogue-filter-to-sql: sha256:cbe64138eb32d380
    complex-document-store-snapshots: sha256:97bd596e756287ea
    complex-exchange-order-types: sha256:cc481f4fce72b948
    complex-incremental-site-build: sha256:31c6472a1cfcbab2
    complex-outbox-crash-recovery: sha256:fd0c377535c2857e
    complex-outline-sync-merge: sha256:751a29974cb76220
    complex-pipeline-run-scheduler: sha256:0a262d1b5422c68b
    complex-spreadsheet-structural-edits: sha256:5749b70104812af1
    complex-terminal-resize-reflow: sha256:14f0bb2b968cf7b1
    medium-backup-retention-chains: sha256:fce5af401a780923
    medium-counter-rollup-spikes: sha256:b0b5e094121d2a83
    medium-http-cache-revalidation: sha256:f3686f44f6e7e690
    medium-layered-settings: sha256:2c6433dc01957693
    medium-log-follower-rotation: sha256:675d32b591ec94b8
    medium-payroll-overtime: sha256:9e208b4ef00b42a9
    medium-subscription-proration: sha256:51579dddeada26f8
    medium-subtitle-cut-list: sha256:0449958a9c6dd00c
    medium-ticket-cursor-paging: sha256:f969112bd527ab5b
    medium-transcript-coordinates: sha256:d9302f9e8ef1d824
    simple-editor-redo: sha256:6e24c699ae257569
    simple-http-byte-range: sha256:1822ac3bfb2bdf07
    simple-prerelease-order: sha256:3f30c1e321c0b306
    simple-safe-file-save: sha256:1705e50f999b464b
    simple-split-bill-cents: sha256:9357da55fa593f90
    simple-stream-lines-lazily: sha256:a2afe3a7add83bc2
    simple-subtitle-shift: sha256:b9077c8348855b00
    simple-token-bucket: sha256:e09decb41e6b2717
    simple-transpose-chords: sha256:eaef423df9d83dd4
    simple-upload-name-clash: sha256:44a6b7504afc8ac8
    trivial-cli-zero-option: sha256:1633abb5522d431b
    trivial-compass-wraparound: sha256:d233545b1278c381
    trivial-last-page-missing: sha256:4bae9fc301337716
    trivial-leaderboard-ties: sha256:f248c615c71161f5
    trivial-redact-api-key: sha256:308f99e6cdd921ab
    trivial-rename-keyword: sha256:7eb08693c1b5b3c5
    trivial-retry-swallows-error: sha256:8681f243b2f81b9f
    trivial-size-unit-rollover: sha256:42114bf9c372b702
    trivial-sql-literal-search: sha256:72444f0c86e968ca
    trivial-timesheet-iso-week: sha256:092ab0fff3dcb6d5
seal: 26c9b5af9b93f5c07a67eceae70e4b0fe6a6aabbb4868780c3b7701cc2703848
