ARG BASE=debian:bookworm-slim
FROM ${BASE}
RUN python3 -m venv /opt/tool || { \
      apt-get update \
      && apt-get install -y --no-install-recommends python3-venv ca-certificates \
      && rm -rf /var/lib/apt/lists/* \
      && python3 -m venv --clear /opt/tool; }
COPY requirements.txt /opt/tool/
RUN /opt/tool/bin/pip install --no-cache-dir --no-deps --require-hashes -r /opt/tool/requirements.txt
ENV PATH=/opt/tool/bin:$PATH
