clang-tidy:
  extends: .compiles
  stage: test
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
