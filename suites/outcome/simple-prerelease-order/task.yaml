schema: 1
category: simple
labelled_by: model
prompt: |
  The updater crashes on versions such as `1.2.0-rc.1`. Teach `sort_key` about them:

  - A version is three numbers, then optionally `-prerelease`, then optionally `+build`. A leading `v` is allowed.
  - Prerelease and build are dot-separated, non-empty identifiers of ASCII letters, digits and hyphens.
  - A prerelease sorts before its release. Prereleases compare identifier by identifier: all-digit
    ones as numbers and before any others, the rest in ASCII order. If one runs out first, it is lower.
  - The build plays no part in the order.
  - Anything else is a `ValueError`.

  `latest` must skip prereleases unless it is given `prerelease=True`.
test_command: python -m unittest discover -s tests -v
