# Every job calls a script that can be run by hand, and each script installs what it needs.
stages: [lint, build, test]

default:
  image: debian:12
  interruptible: true

include:
  - local: .gitlab-ci/lint.yml
  - local: .gitlab-ci/build.yml
  - local: .gitlab-ci/test.yml
