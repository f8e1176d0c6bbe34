# Written by `contract devcontainer` from contracts.toml.
ARG BASE_IMAGE=debian:trixie-slim
FROM ${BASE_IMAGE} AS tools
ARG APT_MIRROR
ARG CONDA_MIRROR
ARG PIP_INDEX_URL
ARG PIP_TRUSTED_HOST
ARG UV_DEFAULT_INDEX
ARG npm_config_registry
ARG GOPROXY
ARG GOSUMDB
COPY docker /opt/contract
COPY .devcontainer/locks.json /opt/contract/devcontainer/
COPY .devcontainer/certificates /opt/contract/certificates
RUN chmod -R a+rX /opt/contract && sh /opt/contract/devcontainer/certificates.sh /opt/contract/certificates
ENV SSL_CERT_FILE="/etc/ssl/certs/ca-certificates.crt" \
    REQUESTS_CA_BUNDLE="/etc/ssl/certs/ca-certificates.crt" \
    CURL_CA_BUNDLE="/etc/ssl/certs/ca-certificates.crt" \
    PIP_CERT="/etc/ssl/certs/ca-certificates.crt" \
    GIT_SSL_CAINFO="/etc/ssl/certs/ca-certificates.crt" \
    NODE_EXTRA_CA_CERTS="/etc/ssl/certs/ca-certificates.crt"

# Git, uv and psql
RUN ["sh", "/opt/contract/recipes/tools.sh"]
ENV LANG="C.UTF-8" \
    TZ="UTC" \
    PATH="/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"

FROM tools AS dev
ARG APT_MIRROR
ARG CONDA_MIRROR
ARG PIP_INDEX_URL
ARG PIP_TRUSTED_HOST
ARG UV_DEFAULT_INDEX
ARG npm_config_registry
ARG GOPROXY
ARG GOSUMDB

# Node 24
RUN ["/usr/bin/python3", "/opt/contract/devcontainer/locked.py", "sh", "/opt/contract/recipes/node.sh", "nodejs=24"]
ENV PATH="/opt/node/bin:/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin" \
    NPM_CONFIG_UPDATE_NOTIFIER="false"

# Everyday tools
ENV UV_CACHE_DIR="/cache/uv" \
    UV_LINK_MODE="copy" \
    pnpm_config_store_dir="/cache/pnpm"
RUN sh /opt/contract/devcontainer/everyday.sh
