# Copy into .gitlab-ci.yml, or include it from there. See docs/ci.md.
performance-gate:
  stage: test
  image: debian:stable-slim
  timeout: 20m
  interruptible: true
  variables:
    GIT_DEPTH: "0"
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    - if: $CI_PIPELINE_SOURCE == "push" && $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  script:
    # The first is set in a merged results pipeline, the second for any merge request.
    - base=${CI_MERGE_REQUEST_TARGET_BRANCH_SHA:-${CI_MERGE_REQUEST_DIFF_BASE_SHA:-$CI_COMMIT_BEFORE_SHA}}
    - scripts/gate "$base"
  artifacts:
    when: always
    expose_as: performance gate
    paths:
      - results/gate/
