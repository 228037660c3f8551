# Checks the published results, with every Python package pinned by hash. It needs no network to run:
#   docker build -t tarebench . && docker run --rm --network none tarebench [--rerun]
ARG BASE=debian:bookworm-slim
FROM ${BASE}
RUN python3 -m venv /opt/venv || { \
      apt-get update \
      && apt-get install -y --no-install-recommends python3-venv ca-certificates \
      && rm -rf /var/lib/apt/lists/* \
      && python3 -m venv --clear /opt/venv; }
ENV PATH=/opt/venv/bin:$PATH LANG=C.UTF-8
WORKDIR /tarebench
COPY requirements/base.txt requirements/
RUN pip install --no-cache-dir --no-compile --no-deps --require-hashes -r requirements/base.txt
COPY . .
RUN pip install --no-cache-dir --no-deps --no-build-isolation -e . && chmod -R a+rX .
USER nobody
ENTRYPOINT ["tarebench", "verify"]
