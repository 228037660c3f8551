# Save as .github/workflows/cost-gate.yml. See ci.md, beside this file.
# Its commands are tested against a stand-in provider. It has never run on GitHub.
name: Cost gate

on:
  pull_request:
  workflow_dispatch:
  schedule:
    - cron: "0 3 1,15 * *"  # A control may be 30 days old, so it is renewed twice a month.

permissions:
  contents: write

jobs:
  gate:
    # A fork's pull request gets no secrets.
    if: github.event_name != 'pull_request' || github.event.pull_request.head.repo.full_name == github.repository
    runs-on: ubuntu-latest
    env:
      GIT_AUTHOR_NAME: cost-gate
      GIT_AUTHOR_EMAIL: cost-gate@example.invalid
      GIT_COMMITTER_NAME: cost-gate
      GIT_COMMITTER_EMAIL: cost-gate@example.invalid
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - name: Install
        env:
          TAREBENCH: ${{ vars.TAREBENCH }}
        run: pip install "$TAREBENCH"

      - name: Store a control
        if: github.event_name != 'pull_request'
        env:
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
        run: |
          tarebench run +experiment=gate budget_usd=40 out="$RUNNER_TEMP/run"
          git switch --orphan stored-control
          cp "$RUNNER_TEMP"/run/{manifest.json,calls.jsonl,trials.jsonl} .
          echo 'uses.jsonl merge=union' > .gitattributes
          git add manifest.json calls.jsonl trials.jsonl .gitattributes
          git commit -m 'Store a control'
          git push --force origin stored-control

      - name: Run the candidate against it
        if: github.event_name == 'pull_request'
        env:
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
        run: |
          git fetch origin stored-control
          git worktree add --detach "$RUNNER_TEMP/stored" FETCH_HEAD
          tarebench run +experiment=gate reuse="$RUNNER_TEMP/stored" 'reuse_arms=[control]' budget_usd=20 \
            out="$RUNNER_TEMP/run" --require gates --markdown >> "$GITHUB_STEP_SUMMARY"

      - name: Count the use
        if: always() && github.event_name == 'pull_request'
        run: |
          git -C "$RUNNER_TEMP/stored" add --all
          git -C "$RUNNER_TEMP/stored" commit --allow-empty -m 'Count a use'
          git -C "$RUNNER_TEMP/stored" pull --rebase origin stored-control
          git -C "$RUNNER_TEMP/stored" push origin HEAD:stored-control
