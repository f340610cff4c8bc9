name: CI
on:
  push:
    branches: [main]
  pull_request:
  workflow_call:
permissions:
  contents: read
jobs:
  checks:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0 # the schemas are compared with the last release's
          persist-credentials: false
      - uses: actions/setup-go@v6
        with: { go-version: "1.26", check-latest: true }
      - uses: actions/setup-node@v5
        with: { node-version: 22 }
      - uses: mamba-org/setup-micromamba@v2
      - uses: actions/cache@v4
        with:
          path: ~/.cache/lintel-ci
          key: tools-${{ hashFiles('.ci/install', 'test/integration/setup-*.sh') }}
      - name: Allow user namespaces, which the sandbox needs
        run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - run: sudo apt-get update -qq && sudo apt-get install -y -qq tmux
      - run: .ci/run
