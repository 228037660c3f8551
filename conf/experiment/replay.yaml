# @package _global_
# tarebench run +experiment=replay
# Free. It needs the distil extra, and downloads 4 MB unless study.paths=[PATH] names local files.
hypothesis: Cutting tool output lowers the bill of recorded runs, once the prompt cache is priced in.

study:
  kind: replay
  pins: tau_bench  # a list in conf/trajectories/
  files: [gpt-4o-airline.json]
  paths: []
  day: "2026-12-25"
model: claude-sonnet-5-5  # prices the runs that name no model
arms:
  truncate: {interventions: [{kind: truncate}]}
  compact: {interventions: [{kind: compact}]}
  mask: {interventions: [{kind: mask}]}
  digest: {interventions: [{kind: digest}]}
  distil: {interventions: [{kind: distil}]}
