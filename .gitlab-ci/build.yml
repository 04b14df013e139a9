# Jobs share compiled objects through ccache, which Meson uses when it finds it. A build folder would not do:
# each job's checkout is newer than it.
.compiles:
  variables:
    CCACHE_DIR: $CI_PROJECT_DIR/build-ccache
    CCACHE_BASEDIR: $CI_PROJECT_DIR
  cache:
    key: ccache
    paths: [build-ccache]
  before_script:
    - bash -c 'source bin/lib/setup.sh && install_packages cache build && configure -Dwerror=true'

warnings:
  extends: .compiles
  stage: build
  script: .ci/check warnings
