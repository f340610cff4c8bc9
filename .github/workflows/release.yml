name: Release
on:
  push:
    tags: ["v[0-9]+.[0-9]+.[0-9]+", "v[0-9]+.[0-9]+.[0-9]+-*"]
permissions:
  contents: read
jobs:
  checks:
    uses: ./.github/workflows/ci.yml
  release:
    needs: checks
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v5
        with: { fetch-depth: 0, persist-credentials: false }
      - uses: actions/setup-go@v6
        with: { go-version: "1.26", check-latest: true, cache: false }
      - run: go run ./tools/release dist
      - name: Publish the archives, with the changelog's section for the tag
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          version=${GITHUB_REF_NAME#v}
          awk -v version="$version" '/^## / { wanted = $2 == version; next } wanted' CHANGELOG.md >"$RUNNER_TEMP/notes.md"
          if ! grep -q . "$RUNNER_TEMP/notes.md"; then
            echo "::error::CHANGELOG.md has no section \"## $version\""
            exit 1
          fi
          printf '\nBuilt with %s.\n' "$(go env GOVERSION)" >>"$RUNNER_TEMP/notes.md"
          case $version in *-*) early=true ;; *) early=false ;; esac
          gh release create "$GITHUB_REF_NAME" dist/* --verify-tag --prerelease="$early" --notes-file "$RUNNER_TEMP/notes.md"
