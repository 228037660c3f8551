schema: 1
title: Code-Compression Bench
by: Dasein
makes: parsec
source: https://github.com/daseinlabs/code-compression-bench
licence: Apache-2.0 by its README; it has no licence file
cautions: [Each task ran once in each arm. The authors give no intervals.]
file:
  commit: 42a0c027b2d4c6e33d8d4a45562e6bf4bed66589
  path: results/2026-07-04/paired.csv
  sha256: 826997e88081264fc13f26c4097ccca19d97291c991d6a74d5d1ce56e2ee5b5c
  columns: {task: instance, solved: success}
runs:
  verified:
    agent: Claude Code
    model: Sonnet 4.6
    tasks: SWE-bench Verified
    date: 2026-07-04
    control: A0
    arms:
      dasein:
        tool: parsec
        claim: 44% less per solved task, with 62 solved against 57.
        cautions:
          - >-
            The authors also published an earlier run, of 2026-06-24, which is not shown here. There their arm saved
            about as much per solved task, but solved 50 of 100 against 62.
      caveman: {claim: "21% less per solved task, with 58 solved against 57."}
      woz: {claim: "10% less per solved task, with 55 solved against 57."}
      rtk: {claim: "19% more per solved task, with 54 solved against 57."}
      headroom: {claim: "42% more per solved task, which they put down to rewrites of the prompt cache."}
