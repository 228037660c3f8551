# @package _global_
hypothesis: Masking old output saves.
arms: {plain: {}, mask: {interventions: [{kind: mask}]}}
suite: {name: tasks, path: tasks}
effort: max
