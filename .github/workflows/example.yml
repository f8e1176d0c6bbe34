# One job for each suite and Python version of the example, with no list to keep in step with its contracts.toml.
name: Example

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  list:
    runs-on: ubuntu-latest
    timeout-minutes: 5
    outputs:
      matrix: ${{ steps.list.outputs.matrix }}
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: lts/*
      - id: list
        # Naming the shell turns pipefail on.
        shell: bash
        run: |
          matrix=$(node scripts/contract.mjs list --project examples/notes --json | jq --compact-output .matrix)
          echo "matrix=$matrix" >>"$GITHUB_OUTPUT"

  suite:
    needs: list
    strategy:
      fail-fast: false
      matrix: ${{ fromJSON(needs.list.outputs.matrix) }}
    runs-on: ubuntu-latest
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: lts/*
      - name: Use the containerd image store, as Docker Desktop does
        run: |
          echo '{ "features": { "containerd-snapshotter": true } }' | sudo tee /etc/docker/daemon.json
          sudo systemctl restart docker
          docker info --format '{{ .DriverStatus }}' | grep io.containerd.snapshotter
      - run: >-
          node scripts/contract.mjs run "$SUITE" ${PYTHON:+--python "$PYTHON"}
          --project examples/notes --allow-docker --artifacts "$RUNNER_TEMP/artifacts"
        env:
          SUITE: ${{ matrix.suite }}
          PYTHON: ${{ matrix.python }}
      - if: failure()
        uses: actions/upload-artifact@v5
        with:
          name: ${{ matrix.suite }}-${{ matrix.python }}
          path: ${{ runner.temp }}/artifacts
