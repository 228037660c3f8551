name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v6
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - run: make lint
      # Tests that need outside data or micromamba skip, and say so.
      - run: make test

  macos:
    # These runners have no Docker engine, so this covers the host's code and the local sandbox.
    runs-on: macos-latest
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v6
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - run: make demo
      - run: .venv/bin/tarebench doctor
      - run: make test ARGS='-m "not (docker or installs)"'

  verify:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v6
        with:
          # A shallow clone cannot show that a lock came before its run.
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - run: make .venv/.base
      - run: .venv/bin/tarebench verify --rerun
      - run: .venv/bin/tarebench site --out "$RUNNER_TEMP/site" --source "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY"
      - uses: actions/upload-pages-artifact@v5
        with:
          path: ${{ runner.temp }}/site

  publish:
    # A deployment fails where Pages is off, as it is in a new repository or a fork. To publish, choose
    # GitHub Actions as the source under Settings, Pages, and set the repository variable PUBLISH_SITE to true.
    if: github.event_name == 'push' && vars.PUBLISH_SITE == 'true'
    needs: [test, verify]
    runs-on: ubuntu-latest
    concurrency: pages
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deploy.outputs.page_url }}
    steps:
      - id: deploy
        uses: actions/deploy-pages@v5
