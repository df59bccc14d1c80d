FROM python:3.11-slim

# The dictionaries of `netcensus enrich`.
RUN apt-get update \
    && apt-get install -y --no-install-recommends hunspell-pt-pt hunspell-pt-br hunspell-en-gb hunspell-en-us \
    && rm -rf /var/lib/apt/lists/*

WORKDIR /app
COPY . .
# requirements.txt serves as constraints: the tested versions. Every library comes as a wheel, so no compiler is needed.
RUN grep -v '^-e' requirements.txt > constraints.txt \
    && pip install --no-cache-dir --only-binary :all: --constraint constraints.txt . \
    && useradd --create-home census

USER census
WORKDIR /home/census
# A new volume takes the owner of the folder that it is mounted on.
RUN mkdir census-data
ENTRYPOINT ["netcensus"]
CMD ["crawl"]
