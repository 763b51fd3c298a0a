# A shared server. docs/deployment.md lists its settings.
FROM python:3.11-slim

ARG EXTRAS=postgres
COPY . /source
RUN pip install --no-cache-dir "/source[$EXTRAS]" \
    && useradd --create-home --uid 1000 playground \
    && install --directory --owner playground --mode 700 /data

USER 1000
WORKDIR /home/playground
ENV PLAYGROUND_SHARED=1 \
    PLAYGROUND_HOME=/data \
    STREAMLIT_SERVER_ADDRESS=0.0.0.0 \
    STREAMLIT_SERVER_PORT=8501 \
    STREAMLIT_SERVER_HEADLESS=true
VOLUME /data
EXPOSE 8501

HEALTHCHECK --start-period=30s CMD ["python", "-c", "import http.client, os; c = http.client.HTTPConnection('127.0.0.1', int(os.environ['STREAMLIT_SERVER_PORT'])); c.request('GET', '/_stcore/health'); raise SystemExit(c.getresponse().status != 200)"]
ENTRYPOINT ["playground"]
