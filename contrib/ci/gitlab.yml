# Copy this into .gitlab-ci.yml. The image needs ghc-perf and the project's compiler.

# Both sides are measured here, interleaved, so a shared runner's speed does not matter.
# In a merged-results pipeline or a merge train, HEAD is a merge into the target's tip, HEAD^1.
performance gate:
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  variables:
    GIT_DEPTH: "0"
  script:
    - if [ "$CI_MERGE_REQUEST_EVENT_TYPE" = detached ]; then base=$CI_MERGE_REQUEST_DIFF_BASE_SHA; else base=HEAD^1; fi
    - ghc-perf history measure --interleave --repeat 10 "$base" HEAD
    - ghc-perf history check --baseline "$base"

# NOTES_URL is a masked variable: the repository's URL, with a token that may push.
# These jobs may run side by side, since sync merges their results.
performance record:
  rules:
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  variables:
    GIT_DEPTH: "0"
  script:
    - ghc-perf history sync --no-push
    # A push may bring several commits. The first push, or a forced one, has no range.
    - if git merge-base --is-ancestor "$CI_COMMIT_BEFORE_SHA" HEAD 2>/dev/null; then commits="$CI_COMMIT_BEFORE_SHA..HEAD"; else commits=HEAD; fi
    - status=0; ghc-perf history measure --first-parent --test-env gitlab "$commits" || status=$?
    - ghc-perf history sync "$NOTES_URL"
    - test "$status" = 0
