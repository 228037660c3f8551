schema: 1
title: The Complexity Trap
by: Lindenbauer et al.
credit: Tobias Lindenbauer, Igor Slinko, Ludwig Felder, Egor Bogomolov and Yaroslav Zharov (arXiv 2508.21433)
source: https://github.com/Recursive-Safeguarding/the-complexity-trap
licence: MIT
cautions:
  - The date is that of the paper's first version. The file is pinned in a fork of JetBrains Research's repository.
  - The file lacks 13 rows of the 500-task runs. We leave out its 50-task sweeps.
  - >-
    No run here used Claude, where rewriting old turns pays for new cache writes. Quartermaster's author stopped a first
    trial of masking in Claude Code, at about 28 times the cost.
file:
  commit: d6dc7d920af14d9e71a375626fb9fd57afa67b9b
  path: auxiliary-data/experiment_instance_costs_combined.csv
  sha256: 30309c73d126f792077c6114ba2aa9195fc00e042d0ecd32439cacbe3f35ec94
  columns: {task: instance_id, arm: experiment, solved: outcome, cost_usd: [cost, summary_cost]}
runs:
  qwen3-coder:
    <<: &shared {agent: SWE-agent, tasks: SWE-bench Verified, date: 2025-08}
    model: Qwen3-Coder 480B
    cautions:
      - &computed Qwen's dollars were computed, not billed.
      - One solved trial of the control costs nothing in the file. We take its cost as unknown.
    control: local-Qwen3-Coder_480B_A35B_Instruct_FP8-baseline_raw.0-verified-500
    arms:
      local-Qwen3-Coder_480B_A35B_Instruct_FP8-baseline_N_1_M_10.0-verified-500: &masking
        tool: masking
        setting: keeps the last 10
        claim: &claim "Over the whole paper: about half the cost, with no significant loss."
      local-Qwen3-Coder_480B_A35B_Instruct_FP8-t_0.8-turn-summaries-t_0-N_21_M_10_openhands.0-verified-500: &summary
        tool: summary
        setting: every 21 turns
        claim: *claim
  qwen3-32b:
    <<: *shared
    model: Qwen3-32B
    cautions: [*computed]
    control: local-qwen3-32b-baseline_raw.0-verified-500
    arms:
      local-qwen3-32b-baseline_N_1_M_10.0-verified-500: *masking
      local-qwen3-32b-t_0.8-turn-summaries-t_0-N_21_M_10_openhands.0-verified-500: *summary
  qwen3-32b-thinking:
    <<: *shared
    model: Qwen3-32B, thinking
    cautions: [*computed]
    control: local-Qwen3-32B_thinking-baseline_raw-collect_reasoning.0-verified-500
    arms:
      local-Qwen3-32B_thinking-baseline_N_1_M_10-collect_reasoning.0-verified-500: *masking
      local-Qwen3-32B_thinking-t_0.8-turn-summaries-t_0-N_21_M_10_openhands-collect_reasoning.0-verified-500: *summary
  gemini-flash:
    <<: *shared
    model: Gemini 2.5 Flash
    cautions:
      - >-
        36 masking trials, 3 of the control and 2 with summaries end unsolved after one turn and cost nothing in the
        file. We take them as published.
    control: gemini_2.5_flash-agent-t_0.8-baseline_raw.0-verified-500
    arms:
      gemini_2.5_flash-agent-t_0.8-baseline_N_1_M_10.0-verified-500: *masking
      gemini_2.5_flash-agent-t_0.8-turn-summaries-t_0-N_21_M_10_openhands.0-verified-500: *summary
  gemini-flash-thinking:
    <<: *shared
    model: Gemini 2.5 Flash, thinking
    control: gemini_2.5_flash_thinking-agent-t_0.8-baseline_raw.0-verified-500
    arms:
      gemini_2.5_flash_thinking-agent-t_0.8-baseline_N_1_M_10.0-verified-500:
        <<: *masking
        claim: &lost Under half the cost. For this model their table marks the loss in solve rate as significant.
      gemini_2.5_flash_thinking-agent-t_0.8-turn-summaries-t_0-N_21_M_10_openhands.0-verified-500:
        <<: *summary
        claim: *lost
  openhands:
    <<: *shared
    agent: OpenHands
    model: Gemini 2.5 Flash
    cautions:
      - The paper's results for OpenHands are on 50 tasks. These runs on 500 come from the file.
      - 12 trials of the control have no turns and cost nothing in the file. We take them as published.
    control: gemini-2.5-flash_maxiter_250_N_v0.43.0-no-hint-raw_agent-run_1
    arms:
      gemini-2.5-flash_maxiter_250_N_v0.43.0-no-hint-observation_masking-observation_masking_for_eval-run_1:
        tool: masking
        setting: window not named in the file
        claim: &tuned On 50 tasks, masking did well in OpenHands only once its window was tuned for that agent.
      gemini-2.5-flash_maxiter_250_N_v0.43.0-no-hint-observation_masking-M_72-observation_masking_for_eval-run_1:
        tool: masking
        setting: keeps the last 72
        claim: *tuned
        cautions: [This window is one of those that the authors also tried on 50 tasks.]
      gemini-2.5-flash_maxiter_250_N_v0.43.0-no-hint-llm_summary_N_21_M_10-summarizer_for_eval-run_1: *summary
