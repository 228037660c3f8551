# OpenCode. Up to VERSION this is Claude Code's Dockerfile, so that the engine installs npm once for both.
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
# The baseline build needs no AVX2, which an emulated x86-64 may lack.
# Its search tools would download ripgrep, and a sandbox has no network.
RUN arch=$(node -p process.arch) && package=opencode-linux-$(echo "$arch" | sed s/x64/x64-baseline/) \
    && npm install --prefix /tmp/npm --cache /tmp/npm/cache --ignore-scripts --no-audit \
         "$package@$VERSION" "@vscode/ripgrep-linux-$arch@1.18.0" \
    && cd /tmp/npm/node_modules && mkdir /kit && mv "$package/bin/opencode" @vscode/ripgrep-*/bin/rg /kit/ \
    && chmod 755 /kit/* && rm -rf /tmp/npm
