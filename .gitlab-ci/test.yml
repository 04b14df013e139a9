# clang-tidy comes from conda-forge.
clang-tidy:
  extends: .compiles
  stage: test
  image:
    name: mambaorg/micromamba:debian12
    docker: {user: root}
  script: .ci/check tidy

tests:
  extends: .compiles
  stage: test
  script: bin/test
  artifacts:
    when: always
    paths: [build/meson-logs, build/piglit-results]
    reports:
      junit: build/meson-logs/testlog.junit.xml

# Each builds everything again, so they run on a schedule or when asked.
.slow:
  stage: test
  needs: []
  timeout: 3h
  rules:
    - if: $CI_PIPELINE_SOURCE == "schedule"
    - when: manual
      allow_failure: true

sanitizers:
  extends: .slow
  parallel:
    matrix:
      - SANITIZER: [address, thread]
  script: bin/sanitize "$SANITIZER"

fuzzers:
  extends: .slow
  script: bin/fuzz
  artifacts:
    when: on_failure
    paths: [build-address/fuzz]

packages:
  extends: .slow
  script: bin/package
  artifacts:
    paths: [build-package/*.deb, build-package/*.tar.gz]
