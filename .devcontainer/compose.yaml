# Written by `contract devcontainer` from contracts.toml.
services:
  dev:
    build:
      context: ..
      dockerfile: .devcontainer/Dockerfile
      target: dev
      args:
        - BASE_IMAGE=${BASE_IMAGE:-debian:trixie-slim}
        - APT_MIRROR
        - CONDA_MIRROR
        - PIP_INDEX_URL
        - PIP_TRUSTED_HOST
        - UV_DEFAULT_INDEX
        - npm_config_registry
        - GOPROXY
        - GOSUMDB
        - http_proxy
        - https_proxy
        - no_proxy
    command:
      - bash
      - /opt/contract/devcontainer/start.sh
      - node_modules
    init: true
    shm_size: 2g
    environment:
      - TMPDIR=/tmp/devcontainer-shared
      - CONTRACT_BASE=${BASE_IMAGE:-debian:trixie-slim}
      - APT_MIRROR
      - CONDA_MIRROR
      - PIP_INDEX_URL
      - PIP_TRUSTED_HOST
      - UV_DEFAULT_INDEX
      - npm_config_registry
      - GOPROXY
      - GOSUMDB
      - http_proxy
      - https_proxy
      - no_proxy
    volumes:
      - ..:/workspace
      - ..:/mnt/checkout
      - type: volume
        target: /workspace/node_modules
      - /var/run/docker.sock:/var/run/docker.sock
      - /tmp/devcontainer-shared:/tmp/devcontainer-shared
