# The fields of each study's summary in the first release. Never add to it: see fields.py.
benchmark: &benchmark
  {schema, experiment, run_id, evidence, registered, imported, complete, stopped_at_look, verdict,
  spend_usd, unknown_calls, spend_upper_usd, control, margin, alpha, tasks, blocks, planned_blocks,
  arms: {'*': {trials, solved, solve_rate: {value, low, high, method}, cost_usd, cost_per_solved_usd,
  unpriced_trials, endings: {'*'}, faults: {'*'}, categories: {'*': {trials, solved, solve_rate: {value,
  low, high, method}, cost_usd, cost_per_solved_usd}}, mediators: {turns_per_trial, cost_per_turn_usd,
  tokens: {'*'}, tokens_per_solved, seconds_per_trial, latency_per_turn_s, rate_limit_errors, rework_rate,
  models_served: {'*'}, actions: {'*'}, delegation: {spawns, downshifted, upshifted, not_honoured,
  reasons: {'*'}, subagent_usd, parent_usd, coordination_usd}, claims: {'*'}}}}, contrasts: {'*': {tasks,
  solve_rate_change: {value, low, high, method}, cost_per_solved_ratio: {value, low, high, method}, arm,
  control, primary, alpha, pairs, only_arm_solved, only_control_solved, mcnemar_p, quality, cost, saves,
  voided_by: {'*'}, wald: {value, low, high, method}, bootstrap: {value, low, high, method},
  leave_one_out: {low, high, low_without, high_without}, acted: {trials, tasks, ratio_where_acted,
  ratio_elsewhere}, gap: {per_trial_usd, by_token_class: {'*'}, from_turns_usd, from_cost_per_turn_usd},
  categories: {'*': {tasks, solve_rate_change: {value, low, high, method}, cost_per_solved_ratio: {value,
  low, high, method}}}}}, gates: {'*': {name, arm, control, categories: {'*'}, tasks, status,
  checks: {'*': {metric, bound, at_least, at_most, estimate: {value, low, high, method}, status}}, voids,
  decides, settled}}, policies: {'*': {name, trials, solved, cost_usd, cost_per_solved_usd}},
  composition: {first, second, predicted, observed, interaction: {value, low, high, method}},
  looks: {'*': {number, blocks, alpha, stopped}}, dropped: {'*': {task, repeat, reason}}, warnings: {'*'}}
calibration:
  {schema, evidence, experiment, study, seed, alpha, experiments, limits: {cost, quality, power},
  missed: {'*'}, cells: {'*': {scenario, label, asks, tasks, repeats, experiments, ours: {rate,
  non_inferior, change_covered, cheaper, dearer, saves, ratio_covered}, bootstrap: {rate, non_inferior,
  change_covered, cheaper, dearer, saves, ratio_covered}, rate_low, rate_high, status, predicted: {cheaper,
  non_inferior, saves}, gap}}}
controls:
  {schema, evidence, experiment, study, complete, verdict, suite, grader, unsound, gold: {tasks, solved},
  no_patch: {tasks, solved}}
equivalence: &equivalence
  {schema, evidence, registered, imported, complete, spend_usd, experiment, study, unknown_calls,
  spend_upper_usd, compressor, cases, held_out_cases, verdict, dropped, progress: {grader: {planned, graded,
  calls, spend_usd}}, rules: {incumbent, metric, match, margin, control_margin, gates: {'*': {metric, bound,
  at_least, at_most}}}, labels: {'*'}, variants: {'*': {model, effort, rows, cases, held_out_cases,
  rates: {'*'}, rates_on_all: {'*'}, cost_per_case_usd, views: {'*': {cases, differing, change: {value, low,
  high, method}, status, acted}}, control: {cases, differing, change: {value, low, high, method}, status},
  status}}, candidates: {'*': {paired_cases, changes: {'*': {cases, differing, change: {value, low, high,
  method}}}, gates: {'*': {name, metric, at_least, at_most, value, status}}, differing: {'*': {case,
  incumbent, candidate}}, explanation, status}}, warnings: {'*'}, notes: {'*'}}
holdout_montecarlo:
  {schema, evidence, experiment, study, seed, alpha, histories, mean_share, missed, verdict,
  limits: {errors, row, mean}, scenarios: {'*': {asks, label, histories, sessions, figures: {'*': {value,
  error, published, allowed, matches}}, share, forecast, status, truth}}, tables: {'*': {title,
  header: {'*'}, rows: {'*': {'*'}}, labels}}}
migration_table: *equivalence
replay:
  {schema, evidence, study, assumed, day, recorded, trajectories, requests, verdict, experiment, credit,
  sources: {'*'}, models: {'*'}, coverage: {calls, unpriced_calls: {'*'}}, skipped: {'*'},
  plain: {prompt_tokens, tokens: {input, output, cache_read, cache_write_5m, cache_write_1h}, cost_usd,
  cache_breaks, changed, quotes}, arms: {'*': {served: {prompt_tokens, tokens: {input, output, cache_read,
  cache_write_5m, cache_write_1h}, cost_usd, cache_breaks, changed, quotes, token_ratio, cost_ratio},
  newest: {prompt_tokens, tokens: {input, output, cache_read, cache_write_5m, cache_write_1h}, cost_usd,
  cache_breaks, changed, quotes, token_ratio, cost_ratio}}}, by_length: {'*': {trajectories, requests,
  plain: {prompt_tokens, tokens: {input, output, cache_read, cache_write_5m, cache_write_1h}, cost_usd,
  cache_breaks, changed, quotes}, arms: {'*': {served: {prompt_tokens, tokens: {input, output, cache_read,
  cache_write_5m, cache_write_1h}, cost_usd, cache_breaks, changed, quotes, token_ratio, cost_ratio},
  newest: {prompt_tokens, tokens: {input, output, cache_read, cache_write_5m, cache_write_1h}, cost_usd,
  cache_breaks, changed, quotes, token_ratio, cost_ratio}}}}}}
table: *benchmark
