# For .gitlab-ci.yml. The image needs ghc-perf and the project's compiler.

# Both sides are measured here, interleaved, so a shared runner's speed does not matter.
performance gate:
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  variables:
    GIT_DEPTH: "0"
  script:
    - ghc-perf history measure --interleave --repeat 10 "$CI_MERGE_REQUEST_DIFF_BASE_SHA" HEAD
    - ghc-perf history check --baseline "$CI_MERGE_REQUEST_DIFF_BASE_SHA"

# NOTES_URL is a masked variable: the repository's URL, with a token that may push.
performance record:
  rules:
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  resource_group: performance-notes
  script:
    - git fetch origin '+refs/notes/*:refs/notes/*'
    - ghc-perf history measure --test-env gitlab HEAD
    - git push "$NOTES_URL" refs/notes/perf refs/notes/ghc-perf
