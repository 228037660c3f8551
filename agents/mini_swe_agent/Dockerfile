ARG BASE=debian:bookworm-slim
FROM ${BASE}
RUN python3 -m venv /tmp/venv || { \
      apt-get update \
      && apt-get install -y --no-install-recommends python3-venv ca-certificates \
      && rm -rf /var/lib/apt/lists/* \
      && python3 -m venv --clear /tmp/venv; }
COPY requirements.txt start.py start /kit/
# Python and its libraries come along, because a task's image may have another version, or none.
RUN python=$(readlink -f /usr/bin/python3) && home=/kit/lib/${python##*/} \
    && mkdir -p /kit/bin /kit/lib && cp "$python" /kit/bin/python && cp -rL "/usr/lib/${python##*/}" "$home" \
    && cp -L $(ldd "$python" "$home"/lib-dynload/*.so /usr/lib/*/libstdc++.so.6 | grep -o '\s/[^ ]*' | sort -u) \
         /usr/lib/*/libstdc++.so.6 /usr/lib/*/libdl.so.2 /usr/lib/*/libpthread.so.0 /usr/lib/*/librt.so.1 /kit/lib/ \
    && /tmp/venv/bin/pip install --no-cache-dir --no-compile --no-deps --require-hashes --target /kit/packages \
         -r /kit/requirements.txt \
    && chmod 755 /kit/start && HOME=/tmp/venv /kit/start --compile && rm -rf /tmp/venv
