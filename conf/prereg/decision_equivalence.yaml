# Written by `tarebench register`. Never edit it: add an amendment with --amend REASON.
schema: 1
experiment: decision_equivalence
hypothesis: With every tool result compressed and the expand tool on offer, a model chooses the step that it would
  have chosen from the full context.
written: '2026-12-25'
budget_usd: 80.0
terms:
  arms:
    grader:
      model: claude-sonnet-5-5
      effort: null
      grader: model
  analysis:
    incumbent: grader
    metric: equiv_served_expand_act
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
    steps: 8
    seconds: 1800.0
    cost_usd: 5.0
  repeats: 1
  seed: 0
  suite:
    kind: decision_points
    limit: 400
    held_out: 0.9
    min_output: 400
    max_context: 400000
    markers:
    - 'DECISION:'
    pins: 9bacd5b9ec57e355
  provider:
    kind: anthropic
    base_url: https://api.anthropic.com
    serves: null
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
  versions:
    prompts: 89d29131fde81d33
seal: f2052b022158c668fac22e4569e7dc1b36af06ce15d53fc7f64a42a6ec0141ef
