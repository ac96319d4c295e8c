name: ci

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  checks:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
        with:
          # tests/compatibility runs the first release, from the history.
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: make lint
      # The open data sets are not in the repository. With CI set, their tests would fail, not skip.
      - run: env -u CI make test

  # On the bundled synthetic extract. For a pull request, the run's summary shows how the cohorts,
  # labels and features differ from those of its base.
  dbt:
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

      - name: Install
        run: |
          make install
          echo "$PWD/.venv/bin" >> "$GITHUB_PATH"

      - name: Build and test the marts
        run: dbt build

      - name: Check the data's quality
        run: sepsismart check

      - name: Build the base
        id: base
        if: github.event_name == 'pull_request'
        # A pull request that mends a broken base must be able to pass.
        continue-on-error: true
        run: |
          git worktree add --detach "$RUNNER_TEMP/base" HEAD^1
          cd "$RUNNER_TEMP/base"
          dbt build

      - name: Show what the change does to the cohorts
        if: steps.base.outcome == 'success'
        run: sepsismart diff "$RUNNER_TEMP/base/warehouse.duckdb" warehouse.duckdb --markdown >> "$GITHUB_STEP_SUMMARY"
