# The grading program with the official grader, pinned. It needs the engine's socket:
#   docker run -i --rm --network none -v /var/run/docker.sock:/var/run/docker.sock IMAGE
ARG BASE=debian:bookworm-slim
FROM ${BASE}
RUN python3 -m venv /opt/grader || { \
      apt-get update \
      && apt-get install -y --no-install-recommends python3-venv ca-certificates \
      && rm -rf /var/lib/apt/lists/* \
      && python3 -m venv --clear /opt/grader; }
COPY requirements.txt /opt/grader/
RUN /opt/grader/bin/pip install --no-cache-dir --no-compile --no-deps --require-hashes \
      -r /opt/grader/requirements.txt
COPY serve.py confined.py guard.py guard.sh /opt/grader/program/
ENTRYPOINT ["/opt/grader/bin/python", "-X", "utf8", "/opt/grader/program/serve.py"]
