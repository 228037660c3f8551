# Codex CLI. Up to VERSION this is Claude Code's Dockerfile, so that the engine installs npm once for both.
ARG BASE=debian:bookworm-slim
FROM ${BASE}
# npm is needed for one command, so its 400 packages are unpacked and not configured, which is far quicker.
RUN command -v npm || { \
      apt-get update \
      && apt-get install -y --no-install-recommends ca-certificates \
      && mkdir -p /tmp/debs/partial \
      && apt-get install -y --no-install-recommends --download-only -o Dir::Cache::archives=/tmp/debs npm \
      && for deb in /tmp/debs/*.deb; do \
           dpkg --fsys-tarfile "$deb" | tar -xC / --keep-directory-symlink || exit; done \
      && rm -rf /tmp/debs /var/lib/apt/lists/*; }
ARG VERSION
# The package for the platform holds static executables: Codex, and the helpers that it looks for beside itself.
RUN npm install --prefix /tmp/npm --cache /tmp/npm/cache --ignore-scripts --no-audit \
      "@openai/codex@$VERSION-linux-$(node -p process.arch)" \
    && mv /tmp/npm/node_modules/@openai/codex/vendor/* /kit && rm -rf /tmp/npm
