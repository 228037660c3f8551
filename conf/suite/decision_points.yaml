# Contexts from recorded runs, for decision equivalence. See docs/reference/screening.md.
kind: decision_points
sources: [tau_bench, swe_agent]
path: null
limit: 400
held_out: 0.9
