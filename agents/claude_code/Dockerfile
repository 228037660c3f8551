# Claude Code is proprietary. This installs it on your machine: do not publish the image.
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
# The package for the platform holds one executable, which needs glibc and no Node.
RUN package=@anthropic-ai/claude-code-linux-$(node -p process.arch) \
    && npm install --prefix /tmp/npm --cache /tmp/npm/cache --ignore-scripts --no-audit "$package@$VERSION" \
    && mkdir /kit && mv "/tmp/npm/node_modules/$package/claude" /kit/ && rm -rf /tmp/npm
