# The defaults that every experiment starts from.
defaults:
  - agent: builtin
  - suite: quickstart
  - provider: anthropic
  - sandbox: auto
  - engine: local
  - _self_

name: null  # the experiment's file name
hypothesis: ""
study: {kind: benchmark}

model: claude-sonnet-5-5
effort: null  # the provider's default
arms: {}
analysis: {}  # the control is the first arm, unless named here

limits: {}  # steps, seconds and cost_usd; by default those of the agent and tasks, in workloads.yaml
repeats: 1
seed: 0
retries: 2
coupled: false  # true lets each arm share the control's calls until it first changes something

reuse: null  # an earlier run's folder: an arm of the same name takes its trials
reuse_arms: []  # only these arms do
reuse_days: null  # the greatest age of a reused trial; 30 by default

retry_pause_s: 10  # after an engine or grader fault; it triples with each try
retry_dropped: false  # true makes a resume try the dropped blocks again
traces: true  # false records no requests and replies in traces/
workers: 4
budget_usd: null
exploratory: false  # true runs without regard to the lock in prereg/
out: null  # runs/NAME, or runs/NAME-simulated
