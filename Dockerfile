FROM python:3.11-slim-bookworm AS installed

# Debian drops superseded versions, so pinning them would soon break the build.
# hadolint ignore=DL3008
RUN apt-get update \
    && apt-get install --yes --no-install-recommends git \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --create-home --uid 1000 relbot \
    && install -d -o relbot /data

COPY pyproject.toml constraints.txt README.md LICENSE /src/
COPY bot /src/bot
RUN pip install --no-cache-dir --constraint /src/constraints.txt /src

# For a host that has no volumes, picks its own user and runs the Procfile's commands in a shell.
FROM installed AS procfile
COPY config.yaml /etc/relbot/config.yaml
ENV RELBOT_CONFIG=/etc/relbot/config.yaml RELBOT_DATA_DIR=/tmp/relbot
USER 1000

FROM installed
ENV RELBOT_CONFIG=/etc/relbot/config.yaml RELBOT_DATA_DIR=/data PORT=8000
USER 1000
WORKDIR /data
VOLUME /data
EXPOSE 8000
ENTRYPOINT ["relbot"]
CMD ["serve"]
