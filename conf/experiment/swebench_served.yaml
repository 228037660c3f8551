# @package _global_
# tarebench run +experiment=swebench_served budget_usd=40
defaults:
  - /arm@arms.plain: plain
  - /arm@arms.served: served
  - override /suite: swebench_lite

hypothesis: >-
  On SWE-bench Lite, distil's served path lowers the cost per solved task and loses at most 5 points of
  solve rate.
model: claude-sonnet-5-5
effort: medium
analysis: {control: plain, margin: 0.05}
limits: {steps: 60, seconds: 1800, cost_usd: 1.0}
