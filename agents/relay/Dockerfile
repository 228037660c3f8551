# What carries a container's loopback connections over one stream. It brings its own Perl and C library, so it
# runs in any image. Every Debian and Ubuntu has that Perl, so the build needs no network.
ARG BASE=debian:bookworm-slim
FROM ${BASE}
COPY relay relay.pl ask observe /kit/
RUN perl=$(command -v perl) && perl -Mstrict -wc /kit/relay.pl \
    && mkdir /kit/lib && cp -L "$perl" $(ldd "$perl" | grep -o '/[^ ]*') /kit/lib/ && chmod 755 /kit/*
