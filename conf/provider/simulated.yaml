# Free, seeded, and evidence about the harness only. Its solve chances are invented.
kind: simulated
solve_chance: 0.8
