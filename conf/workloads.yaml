# What a trial takes, by agent and tasks. It gives `plan` its default assumptions, and a run its default limits.
# The first entry that matches counts. The sources are in docs/guides/plan.md.
#   agents:  an agent's kind, or the NAME in its `build: shipped:NAME`. By default, any.
#   tasks:   `small`, `repositories` (SWE-bench, Harbor, mined, or `real: true`), or a suite's name. By default, any.
#   efforts: by default, any.
# The tokens are chosen so that the turns cost what was paid, at the prices of the model that was used.
schema: 1
workloads:
  - basis: a short loop at the highest effort on hard SWE-bench tasks, where others paid about $3
    tasks: [repositories]
    efforts: [xhigh, max]
    assume: {turns: 63, prompt_tokens: 2000, output_tokens: 2800, tool_tokens: 800, task_sd: 0.85, run_sd: 0.3}
    limits: {steps: 250, seconds: 7200, cost_usd: 20}

  - &short
    basis: a short loop, guessed at twice the $0.025 that others paid on SWE-bench Lite
    agents: [builtin]
    tasks: [swebench_lite]

  - basis: mini-swe-agent on SWE-bench Verified, where others paid $0.46 with Gemini 3 Pro
    agents: [builtin, mini_swe_agent]
    tasks: [repositories]
    assume: {turns: 36, prompt_tokens: 2000, output_tokens: 400, tool_tokens: 900, task_sd: 0.85, run_sd: 0.3}
    limits: {steps: 150, seconds: 3600, cost_usd: 3}

  - basis: Codex on Terminal-Bench, where others paid $0.70 with gpt-5.6-sol
    agents: [codex]
    assume: {turns: 23, prompt_tokens: 20000, output_tokens: 240, tool_tokens: 800, task_sd: 0.85, run_sd: 0.3}
    limits: {steps: 150, seconds: 3600, cost_usd: 5}

  # OpenCode and agents of your own have no figures, and take Claude Code's.
  - basis: Claude Code on SWE-bench Verified, where others paid $1.47 with Sonnet 4.6 and $0.64 with Sonnet 5
    tasks: [repositories]
    assume: {turns: 53, prompt_tokens: 24000, output_tokens: 560, tool_tokens: 400, task_sd: 0.85, run_sd: 0.3}
    limits: {steps: 250, seconds: 3600, cost_usd: 6}

  - basis: Claude Code on small constructed tasks, where others paid $0.54 with Sonnet 4.6
    agents: [claude_code, opencode]
    assume: {turns: 17, prompt_tokens: 22000, output_tokens: 600, tool_tokens: 1550, task_sd: 0.85, run_sd: 0.3}
    limits: {steps: 100, seconds: 1800, cost_usd: 3}

  - {<<: *short, agents: [], tasks: []}
