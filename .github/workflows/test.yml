name: test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    name: make ${{ matrix.target }}
    runs-on: ubuntu-latest
    container: debian:bookworm
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        target: [test, test-versions, test-aarch64, test-nehalem, test-install]
    steps:
      # Without git, the checkout would be a bare archive.
      - run: apt-get update && apt-get install -y --no-install-recommends bzip2 ca-certificates git make
      - uses: actions/checkout@v4
      - run: git config --global --add safe.directory '*'
      - if: matrix.target == 'test-versions'
        uses: mamba-org/setup-micromamba@v2
        with:
          micromamba-binary-path: /usr/local/bin/micromamba
          init-shell: none
      - run: make ${{ matrix.target }}
