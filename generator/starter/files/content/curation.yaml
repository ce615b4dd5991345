# The maintainer's decisions. They change what the site shows, never a record.
# `proofboard query "select entry_id, run_id, source from runs"` lists what a rule can match.

# Display names for the values of any setting.
names:
#   agent:
#     terminus-2: Terminus-2

# Two spellings of one value. Entries that differ in nothing else become one.
aliases:
#   provider:
#     gemini: google

# Settings that a harness recorded wrongly, or not at all.
corrections:
#   - match: {source: "*/kimi-int4/*"}
#     set: {variant: int4}
#     reason: The server ran quantised weights.

# Runs that must not count. They stay on the site, with the reason.
exclusions:
#   - match: {run: terminus-2-gpt-5.4-1a2b3c4d-1}
#     reason: The provider was down for most of the run.

# Your verdicts on episodes and on the Audit tab's flags. The recorded score stays in sight, with the reason.
rulings:
#   - match: {run: terminus-2-gpt-5.4-1a2b3c4d-1}
#     tasks: [fix-build]
#     score: 0
#     reason: It copied the expected output from the verifier's tests.
#   - match: {benchmark: demo-1.0}
#     tasks: [find-commit]
#     dismiss: git_history
#     reason: This task needs the other branches.

# A name, a note or a verified mark for one entry.
entries:
#   terminus-2-gpt-5.4-5e6f7a8b: {note: Run by the maintainers., verified: true}
