# @package _global_
# tarebench run +experiment=effort budget_usd=60
defaults:
  - override /suite: outcome

hypothesis: Lower effort costs less per solved task, even with the rework that it causes.
model: claude-sonnet-5-5
# Every arm gets one more try when its visible tests still fail, so that none has more chances than another.
arms:
  high:
    effort: high
    rework: {model: "${model}", effort: high}
  medium:
    effort: medium
    rework: {model: "${model}", effort: high}
  low:
    effort: low
    rework: {model: "${model}", effort: medium}
limits: {steps: 80}
# With these repeats and this margin, `plan --saving 40%` puts the chance of `saves` above 80%.
repeats: 4
analysis: {control: high, margin: 0.10, fixed_tasks: true}
