# Checks a submission, sums it up for the reviewer, and attaches a preview of the site.
# Proofboard is installed as the base branch says. The submission is only ever read as data.
name: Validate

on:
  pull_request:
    types: [opened, synchronize, reopened, labeled, unlabeled]

permissions:
  contents: read

concurrency:
  group: validate-${{ github.event.pull_request.number }}
  cancel-in-progress: true

jobs:
  validate:
    runs-on: ubuntu-latest
    timeout-minutes: 20
    env:
      # Only maintainers can label a pull request. This label lets one change more than results/.
      MAINTENANCE: ${{ contains(github.event.pull_request.labels.*.name, 'maintenance') }}
    steps:
      - uses: actions/checkout@v5
        with:
          ref: ${{ github.event.pull_request.base.sha }}
          path: base
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - name: Install Proofboard
        working-directory: base
        run: pip install --quiet --requirement .github/proofboard.txt
      - uses: actions/checkout@v5
        with:
          path: submission
          fetch-depth: 2 # The merge commit, and the base branch as its first parent.
          persist-credentials: false
      - name: Validate the site
        if: env.MAINTENANCE == 'true'
        run: proofboard -C submission validate --format github
      - name: Validate the submission
        if: env.MAINTENANCE != 'true'
        run: proofboard -C submission validate --base HEAD^1 --format github --summary "$GITHUB_STEP_SUMMARY"
      # Templates are code. This step is reached only once it is certain that they are the base branch's.
      - name: Build a preview
        if: env.MAINTENANCE != 'true'
        run: proofboard -C submission build
      - uses: actions/upload-artifact@v4
        if: env.MAINTENANCE != 'true'
        with:
          name: preview
          path: submission/public
          retention-days: 14
