# @package _global_
# tarebench run +experiment=grader_controls suite.limit=20
# Free: no model is called. Any suite will do, as in suite=quickstart.
defaults:
  - override /suite: swebench_lite

hypothesis: Every reference solution passes the grader, and no untouched repository does.
study: {kind: controls}
