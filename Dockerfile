FROM python:3.11-slim AS build
WORKDIR /source
COPY pyproject.toml constraints.txt README.md LICENSE ./
COPY src src
RUN python -m venv /opt/rumpus && /opt/rumpus/bin/pip install --no-cache-dir -c constraints.txt '.[cluster]'

FROM python:3.11-slim
COPY --from=build /opt/rumpus /opt/rumpus
RUN useradd --uid 10001 --create-home rumpus && install -d -o rumpus -m 700 /data
ENV PATH=/opt/rumpus/bin:$PATH RUMPUS_HOST=0.0.0.0 RUMPUS_DATA=/data
USER 10001
WORKDIR /app
VOLUME /data
EXPOSE 8000
HEALTHCHECK CMD ["python", "-c", "import os, socket; socket.create_connection(('127.0.0.1', int(os.environ.get('RUMPUS_PORT', 8000))), 5)"]
ENTRYPOINT ["rumpus"]
CMD ["serve"]
