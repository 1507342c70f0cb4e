# Copy to .github/workflows/gate.yml. See docs/ci.md.
name: Performance gate

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

jobs:
  gate:
    runs-on: ubuntu-latest
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0

      # A pull request is checked out as a merge, whose first parent is the branch that it targets.
      - name: Compare with the base
        env:
          BASE_REF: ${{ github.event_name == 'push' && github.event.before || 'HEAD^1' }}
        run: scripts/gate "$BASE_REF"

      - name: Show the verdicts in the job's summary
        if: ${{ !cancelled() && hashFiles('results/gate/gate.md') != '' }}
        run: cat results/gate/gate.md >>"$GITHUB_STEP_SUMMARY"

      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: gate
          path: results/gate/
