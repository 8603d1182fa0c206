# From the repository's root: docker build -f deploy/Dockerfile -t guanjia .
ARG BASE=python:3.11-slim

FROM ${BASE} AS build
WORKDIR /src
COPY deploy/requirements.txt ./
RUN python -m venv /opt/guanjia && /opt/guanjia/bin/pip install --no-cache-dir -r requirements.txt
COPY . ./
RUN /opt/guanjia/bin/pip install --no-cache-dir --no-deps .

FROM ${BASE}
RUN useradd --uid 10001 --user-group --no-create-home --home-dir /data --shell /usr/sbin/nologin guanjia \
    && install -d -o guanjia -g guanjia -m 0700 /data
COPY --from=build /opt/guanjia /opt/guanjia
ENV PATH=/opt/guanjia/bin:$PATH GUANJIA_DATABASE_URL=sqlite:////data/guanjia.db
USER 10001:10001
WORKDIR /data
VOLUME /data
EXPOSE 8000
HEALTHCHECK --interval=30s --timeout=15s --start-period=60s \
    CMD ["python", "-c", "import http.client as h; c = h.HTTPConnection('127.0.0.1', 8000); c.request('GET', '/healthz'); raise SystemExit(c.getresponse().status != 200)"]
ENTRYPOINT ["guanjia"]
CMD ["serve", "--host", "0.0.0.0"]
