# Builds and tests the marts on made-up patients. For a pull request, the run's summary shows
# how the cohorts, labels and features differ from those of its base.
name: dbt

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

env:
  # Made-up patients only: real ones belong neither in this repository nor on GitHub's machines.
  SOURCE: hospital.yml=example_data

jobs:
  build:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 2
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
          cache: pip

      - name: Install
        run: pip install --requirement requirements.txt

      - name: Build and test the marts
        run: |
          sepsismart deps
          sepsismart extract --source "$SOURCE"
          dbt build

      - name: Check the data's quality
        run: sepsismart check

      - name: Build the base, with its own release of sepsismart
        id: base
        if: github.event_name == 'pull_request'
        # A pull request that mends a broken base must be able to pass.
        continue-on-error: true
        run: |
          git worktree add --detach "$RUNNER_TEMP/base" HEAD^1
          cd "$RUNNER_TEMP/base"
          if ! cmp --silent requirements.txt "$GITHUB_WORKSPACE/requirements.txt"; then
            python -m venv .venv
            export PATH="$PWD/.venv/bin:$PATH"
            pip install --requirement requirements.txt
          fi
          sepsismart deps
          sepsismart extract --source "$SOURCE"
          dbt build

      - name: Show what the change does to the cohorts
        if: steps.base.outcome == 'success'
        run: sepsismart diff "$RUNNER_TEMP/base/warehouse.duckdb" warehouse.duckdb --markdown >> "$GITHUB_STEP_SUMMARY"
