# What joins a container's loopback to a mounted socket. It brings its own C library, so it runs in any image.
ARG BASE=debian:bookworm-slim
FROM ${BASE}
RUN command -v socat || { \
      apt-get update && apt-get install -y --no-install-recommends socat && rm -rf /var/lib/apt/lists/*; }
RUN mkdir -p /kit/lib && cp -L /usr/bin/socat $(ldd /usr/bin/socat | grep -o '/[^ ]*') /kit/lib/
COPY socat ask observe /kit/
RUN chmod 755 /kit/*
