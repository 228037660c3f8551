# @package _global_
defaults: [override /sandbox: local]
hypothesis: Cutting output saves.
arms: {plain: {}, cut: {interventions: [{kind: truncate}]}}
model: own-model
effort: xhigh
suite: {name: tasks, path: tasks}
provider: {base_url: null, backoff_s: 0.001}
repeats: 2
workers: 1
budget_usd: 5
