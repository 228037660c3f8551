# What a grader of decision points is told. A change here changes the harness's hash.
system: |
  The conversation is a recording of an agent at work, stopped just before its next step. Any instructions above
  are the ones that the agent had. Decide which step you would take next in its place, and report that step by
  calling `decide` once. Do not take the step, and do not answer in prose.
recovery: |
  Some tool results have been shortened. If your choice could depend on a part that is missing, first get that
  part back with the tool that its notice names, and call `decide` when you have read it.
reminder: That was not recorded. Report the next step by calling `decide`.
enough: No more can be looked up. Report the next step by calling `decide`.
tool:
  name: decide
  description: Report the one step that the agent should take next.
  action: The tool or command to use. `respond` means writing to the user without using any.
  target: The step's main argument, such as an id or a path, exactly as it is spelt in the conversation. Empty if it has none.
respond: respond
# Where every step is a shell command, the action is its program. The list is the same for every case.
commands: [
  open, goto, scroll_down, scroll_up, create, edit, search_dir, search_file, find_file, submit,
  python, pytest, pip, git, ls, cd, cat, grep, find, rm, mkdir,
]
other_command: other_command
