# OpenCode, installed from npm on your machine. See docs/reference/agents.md.
kind: opencode
build: shipped:opencode
version: 1.19.5
# Without a title it would make a call to write one. It finds ripgrep on the PATH.
command: PATH=$PATH:$KIT exec $KIT/opencode run --title task --format json --auto --model "$MODEL"
env:
  OPENCODE_DISABLE_AUTOUPDATE: 1
  OPENCODE_DISABLE_MODELS_FETCH: 1
  OPENCODE_DISABLE_LSP_DOWNLOAD: 1
