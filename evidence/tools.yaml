# In the order of the table, which is no ranking: tools with several runs, then the rest by name.
schema: 1
tools:
  rtk: {does: shortens the output of shell commands, source: "https://github.com/rtk-ai/rtk"}
  headroom:
    title: Headroom
    does: a proxy that compresses requests
    source: https://github.com/chopratejas/headroom
    pinned: 0.42.0
  caveman: {does: tells the model to write tersely, source: "https://github.com/JuliusBrussee/caveman"}
  masking: {title: Masking, does: hides old tool output from the model}
  distil:
    does: replaces long tool output with a digest that the model can expand
    source: https://github.com/dshakes/distil
    pinned: 1.58.0
  summary: {title: Summarising, does: has a model summarise old turns}
  context-guru: {does: a proxy that compresses requests, source: "https://github.com/rossoctl/context-guru"}
  claude-token-efficient: {does: tells the model to write tersely}
  code-review-graph: {does: an index of the code}
  codegraph: {does: an index of the code}
  codexzero:
    title: CodexZero
    does: a build of Codex that compacts command output
    source: https://github.com/Retro2512/CodexZero
  context-management: {title: Context management, does: Anthropic's API clears old context}
  edgee: {does: a gateway that compresses tool output}
  graphify: {does: a graph of the code for the agent to query}
  lean-ctx: {does: an MCP server and hooks that compress tool output}
  parsec: {title: Parsec, does: a hosted service that compresses requests}
  ponytail: {does: tells the model to write less code}
  quartermaster:
    title: Quartermaster
    does: instructions and a cap on thinking
    source: https://github.com/narehart/quartermaster
  selective-context: {title: Selective Context}
  squeez: {does: shortens the output of shell commands}
  tokenade: {}
  woz: {title: Woz, does: a Claude Code plug-in}
