FROM python:3.11-slim

WORKDIR /app
COPY . .
# requirements.txt serves as constraints: the tested versions, without the tools that check the code.
RUN grep -v '^-e' requirements.txt > constraints.txt \
    && pip install --no-cache-dir --constraint constraints.txt . \
    && useradd --create-home census

USER census
WORKDIR /home/census
ENTRYPOINT ["netcensus"]
CMD ["crawl"]
