# @package _global_
defaults: [override /suite: decision_points, override /sandbox: local]
hypothesis: Decisions hold.
study: {kind: equivalence}
arms: {grader: {}}
model: own-model
suite: {path: recorded.json, limit: 2}
provider: {base_url: null, backoff_s: 0.001}
workers: 1
budget_usd: 5
