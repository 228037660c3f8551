# Claude Code, installed from npm on your machine. See docs/reference/agents.md.
kind: claude_code
build: shipped:claude_code
version: 2.1.358
command: >-
  exec $KIT/claude -p --output-format json --model "$MODEL" $(test -z "$EFFORT" || echo --effort "$EFFORT")
  --settings "$SETTINGS_FILE" --permission-mode dontAsk
  --allowedTools "$ALLOWED_TOOLS" --disallowedTools "$DENIED_TOOLS"
env:
  DISABLE_AUTOUPDATER: 1
  CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: 1
