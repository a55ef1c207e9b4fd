# These use the installed `elbow`, whose store they read, and pass where there is none.
- id: elbow-pre-commit
  name: Elbowroom preflight
  description: Stops a commit that takes in another agent's claimed files or unfinished work
  entry: sh -c 'if command -v elbow >/dev/null; then elbow git-hook pre-commit || test $? != 1 || exit 1; fi'
  language: system
  stages: [pre-commit]
  always_run: true
  pass_filenames: false
  minimum_pre_commit_version: "3.2.0"
- id: elbow-pre-push
  name: Elbowroom preflight
  description: Stops a push of commits to files that another agent has claimed
  entry: sh -c 'if command -v elbow >/dev/null; then elbow git-hook pre-push || test $? != 1 || exit 1; fi'
  language: system
  stages: [pre-push]
  always_run: true
  pass_filenames: false
  minimum_pre_commit_version: "3.2.0"
