# @package _global_
# tarebench run +experiment=cross_provider vars.second_model=PROVIDER/MODEL budget_usd=80
# For a paid run, first add the second provider: see conf/prices/second_provider.yaml.example.
defaults:
  - override /suite: agentic

hypothesis: Sending small subagent tasks to a second provider lowers the cost per solved task.
vars:
  second_model: simulated/sim-small
agent: {delegation: true}
model: claude-sonnet-5-5
effort: medium
# Both arms route, so that the provider is all that differs.
arms:
  one_provider:
    interventions: [{kind: router}]
  two_providers:
    interventions: [{kind: router, small: "${vars.second_model}"}]
limits: {steps: 150, seconds: 3600, cost_usd: 3.0}
# With these repeats and this margin, `plan --saving 40%` puts the chance of `saves` above 80%.
repeats: 6
analysis: {control: one_provider, margin: 0.10, fixed_tasks: true}
