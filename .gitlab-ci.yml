# Every job calls a script that .ci/run also calls, and each script installs what it needs.
stages: [lint, build, test]

default:
  image: debian:12
  interruptible: true

include:
  - local: .gitlab-ci/lint.yml
  - local: .gitlab-ci/build.yml
  - local: .gitlab-ci/test.yml
