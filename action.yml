name: archcheck
description: Check a Go repository against its architecture-policy.yaml, and annotate what breaks it.
branding: { icon: layers, color: blue }
inputs:
  working-directory:
    description: The folder of the policy, or one below it.
    default: .
  base:
    description: A commit since which the policy and the baseline must not have been loosened. Empty skips that check.
    default: ${{ github.event.pull_request.base.sha }}
runs:
  using: composite
  steps:
    - name: Build archcheck
      shell: bash
      env: { GOWORK: "off", GOTOOLCHAIN: auto, GOFLAGS: -buildvcs=false }
      run: go build -C "$GITHUB_ACTION_PATH" -o "$RUNNER_TEMP/archcheck/" ./cmd/archcheck
    - name: Check the architecture
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        BASE: ${{ inputs.base }}
      run: |
        if [ -n "$BASE" ] && ! git rev-parse --quiet --verify --end-of-options "$BASE^{commit}" >/dev/null; then
          git fetch --quiet --no-tags --depth=1 origin -- "$BASE"
          BASE=FETCH_HEAD
        fi
        "$RUNNER_TEMP/archcheck/archcheck" check --format github --base="$BASE"
