style:
  stage: lint
  script: .ci/check format shell mypy

# Debian 12 has no ruff, so it comes from conda-forge.
ruff:
  stage: lint
  image: mambaorg/micromamba
  script: .ci/check ruff
