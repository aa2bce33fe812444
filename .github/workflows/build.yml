name: Test and build

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  linux:
    name: Every test, on Linux
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - uses: mamba-org/setup-micromamba@v2
      - name: Allow the private namespaces that seal the agents off
        run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - run: .ci/run

  portable:
    name: The tests that need no Linux, on ${{ matrix.os }}
    runs-on: ${{ matrix.os }}
    timeout-minutes: 20
    strategy:
      fail-fast: false
      matrix:
        os: [macos-latest, windows-latest]
    steps:
      - run: git config --global core.autocrlf false && git config --global core.longpaths true
      - uses: actions/checkout@v4
      - uses: astral-sh/setup-uv@v6
        with:
          python-version: "3.11"
      # Left out by name: file modes, named pipes, and Hermes, whose samples lie where only Unix keeps them.
      - run: >-
          uv run --frozen pytest -m "not agents and not desktop and not install"
          -k "not private and not pipes and not hermes"
          tests/agents/test_contract.py tests/agents/claude
          tests/agents/codex/test_{calls,probe,reader}.py
          tests/converters/test_{files,fit,passes,resets,secrets}.py
          tests/desktop/test_{icon,menu}.py

  bundle:
    name: The bundle for ${{ matrix.system }}
    runs-on: ${{ matrix.os }}
    timeout-minutes: 20
    strategy:
      fail-fast: false
      matrix:
        include:
          # An older Linux, since a bundle needs a C library at least as new as its builder's.
          - { system: linux, os: ubuntu-22.04, folder: segue, program: segue }
          - { system: macos, os: macos-latest, folder: Segue.app, program: Contents/MacOS/segue }
          - { system: windows, os: windows-latest, folder: segue, program: segue.exe }
    steps:
      - run: git config --global core.autocrlf false && git config --global core.longpaths true
      - uses: actions/checkout@v4
      - uses: astral-sh/setup-uv@v6
        with:
          python-version: "3.11"
      - run: uv run --frozen pyinstaller packaging/segue.spec
      - name: Detect and hand off a session with it
        run: dist/${{ matrix.folder }}/${{ matrix.program }} demo --no-tray
      - if: matrix.system == 'linux'
        run: cp packaging/segue.desktop packaging/icons/segue.png dist/segue
      - name: Pack it, since an artifact keeps neither modes nor links
        run: tar -czf segue-${{ matrix.system }}.tar.gz -C dist ${{ matrix.folder }}
      - uses: actions/upload-artifact@v4
        with:
          name: segue-${{ matrix.system }}
          path: segue-${{ matrix.system }}.tar.gz
