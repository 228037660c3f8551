# @package _global_
# tarebench run +experiment=cross_provider budget_usd=80
# It needs ANTHROPIC_API_KEY and OPENAI_API_KEY. For a model on OpenRouter, with OPENROUTER_API_KEY, give its
# name there: vars.second_model=qwen/qwen3-coder
defaults:
  - override /suite: agentic

hypothesis: Sending small subagent tasks to a second provider lowers the cost per solved task.
vars:
  second_model: gpt-5-nano
provider:
  endpoints:
    openai: {base_url: "https://api.openai.com/v1", key_env: OPENAI_API_KEY, wire: openai_chat}
    openrouter: {base_url: "https://openrouter.ai/api/v1", key_env: OPENROUTER_API_KEY, wire: openai_chat}
agent: {delegation: true}
model: claude-sonnet-5-5
effort: medium
# Both arms route, so that the provider is all that differs.
arms:
  one_provider:
    interventions: [{kind: router}]
  two_providers:
    interventions: [{kind: router, small: "${vars.second_model}"}]
limits: {steps: 150, seconds: 3600, cost_usd: 3.0}
# With these repeats and this margin, `plan --saving 40%` puts the chance of `saves` above 80%.
repeats: 6
analysis: {control: one_provider, margin: 0.10, fixed_tasks: true}
