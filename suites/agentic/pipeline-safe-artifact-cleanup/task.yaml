schema: 1
category: security
labelled_by: model
base: ../_codebases/beltline
prompt: |
  The nightly clean-up deleted build 100 while keeping 99, took a release with it, and once `delete("")` from a broken script emptied
  the whole store. Make `artifacts.Store` safe. Every refusal is a `StoreError` and changes nothing.

  A build is a positive int, or the same written in ASCII digits with no leading zero. Every method refuses anything else, and refuses a
  build whose folder is a symbolic link. `save` and `read` refuse a name that is empty, absolute or has a `..` part, or that a link leads
  out of that build's folder. Only `pin` may make a release, so `save` refuses the build's own `.pinned`, and a release can be neither saved
  to nor deleted. Pinning or deleting a build that does not exist is refused too. The store's root may itself be a link.

  `prune(keep, dry_run=False)` keeps all releases and the `keep` highest other builds, where `keep` is an int of zero or more. It leaves alone
  whatever in the root is not a real build folder, and returns the names that it deleted, lowest first. A dry run returns the same and deletes
  nothing. Deleting a build never touches what its links point to.
test_command: python -m unittest discover -s tests -v
