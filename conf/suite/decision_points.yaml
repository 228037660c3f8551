# Contexts from recorded runs, for decision equivalence. See docs/equivalence.md.
kind: decision_points
sources: [tau_bench, swe_agent]
path: null
limit: 400
held_out: 0.9
