# Written by `tarebench register`. Never edit it: add an amendment with --amend REASON.
schema: 1
experiment: screen
hypothesis: Decisions hold.
written: '2026-12-26'
budget_usd: 5.0
terms:
  arms:
    grader:
      model: own-model
      effort: null
      grader: model
  analysis:
    incumbent: grader
    metric: equiv_expand_act
    match: action
    margin: 0.05
    control_margin: 0.1
    gates:
      quality:
        metric: change_lower_bound
        bound: value
        at_least: -0.05
        at_most: null
      self-agreement:
        metric: self_agreement_change
        bound: value
        at_least: 0.0
        at_most: null
      control:
        metric: control_ratio
        bound: value
        at_least: 0.8
        at_most: null
      cost:
        metric: cost_ratio
        bound: value
        at_least: null
        at_most: 0.85
  compressor:
    kind: excerpt
    head: 200
    tail: 100
    errors: 10
    verbatim: []
  max_tokens: 8000
  control_chars: 200
  limits:
    steps: 50
    seconds: 1800.0
    cost_usd: 1.0
  repeats: 1
  seed: 0
  suite:
    kind: decision_points
    limit: 2
    held_out: 0.9
    min_output: 400
    max_context: 400000
    markers:
    - 'DECISION:'
    pins: null
  provider:
    kind: anthropic
    base_url: null
    serves: null
  prices:
    own-model:
      prices:
      - input: 2.0
        output: 10.0
        cache_read: 0.1
        cache_write_5m: 2.5
        cache_write_1h: 4.0
  versions:
    prompts: 89d29131fde81d33
  cases: bee39b442dd9e02e
seal: e1b62a4ccdfbf2392943214181b331075ab51cfa527f2686194522e1619639c8
