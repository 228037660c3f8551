# Codex, installed from npm on your machine. See docs/reference/agents.md.
kind: codex
build: shipped:codex
version: 0.177.3
# The container is its sandbox.
command: >-
  exec $KIT/bin/codex exec --json --skip-git-repo-check --dangerously-bypass-approvals-and-sandbox --model "$MODEL" -
