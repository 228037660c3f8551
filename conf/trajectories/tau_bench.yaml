# The hash of gpt-4o-airline.json was checked against the file. The others are as distil 1.58.0 publishes them.
schema: 1
credit: >-
  τ-bench's historical trajectories (Yao et al., 2024), github.com/sierra-research/tau-bench at 59a200c, MIT.
files:
  - url: https://raw.githubusercontent.com/sierra-research/tau-bench/59a200c/historical_trajectories/gpt-4o-airline.json
    sha256: "e9e6c0297660c537f83d4fd9c476ce7a9a86ecd2784874b7bfc13be598e37bfa"
  - url: https://raw.githubusercontent.com/sierra-research/tau-bench/59a200c/historical_trajectories/gpt-4o-retail.json
    sha256: "df01707894836168ff0ec9616b0bf08f66c7e5afcf313e5fe4f7a2f5c2ec938b"
  - url: https://raw.githubusercontent.com/sierra-research/tau-bench/59a200c/historical_trajectories/sonnet-35-new-airline.json
    sha256: "fe62fcd514b855b36f156dd4c3c7748597b392b006aff739b53337a9f3ba94d1"
  - url: https://raw.githubusercontent.com/sierra-research/tau-bench/59a200c/historical_trajectories/sonnet-35-new-retail.json
    sha256: "0df526398e9d2720c32d340815cffb04fe8c4f8a61b1f4f84bf3bb558f760131"
