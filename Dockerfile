# One image for every service and command: `docker run evenhand serve ingest`.
FROM python:3.11-slim AS build
RUN pip install --no-cache-dir uv
ENV UV_PROJECT_ENVIRONMENT=/opt/evenhand UV_LINK_MODE=copy UV_PYTHON_DOWNLOADS=never
WORKDIR /source
# Dependencies first, so that a change of code does not fetch them again.
COPY pyproject.toml uv.lock ./
RUN uv sync --frozen --no-dev --no-install-project
COPY README.md LICENSE ./
COPY shared shared
COPY services services
COPY studies studies
COPY cli cli
RUN uv sync --frozen --no-dev --no-editable

FROM python:3.11-slim
COPY --from=build /opt/evenhand /opt/evenhand
# Nothing is written outside /tmp, so the root file system can be read-only.
ENV PATH=/opt/evenhand/bin:$PATH HOME=/tmp PYTHONUNBUFFERED=1 EVENHAND_HOST=0.0.0.0
RUN useradd --uid 10001 --user-group --no-create-home --home-dir /tmp evenhand
USER 10001:10001
WORKDIR /tmp
EXPOSE 8000
ENTRYPOINT ["evenhand"]
CMD ["--help"]
