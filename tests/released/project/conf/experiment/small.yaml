# @package _global_
defaults: [override /provider: simulated, override /sandbox: local]
arms: {plain: {}, cut: {interventions: [{kind: truncate}, {kind: compact}]}}
effort: xhigh
suite: {limit: 2}
workers: 1
