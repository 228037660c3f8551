# The default sandbox, for tasks that name no image of their own.
ARG BASE=debian:bookworm-slim
FROM ${BASE}
# A base that has these already needs no network.
RUN { git --version && patch --version && python -m pytest --version; } || { \
      apt-get update \
      && apt-get install -y --no-install-recommends git patch python3 python3-pytest python-is-python3 \
      && rm -rf /var/lib/apt/lists/*; }
ENV LANG=C.UTF-8
