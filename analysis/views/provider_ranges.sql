-- Address ranges with their autonomous system, from `netcensus report --providers FILE`. Without that it has no rows.
SET VARIABLE providers_found = (SELECT min(file) FROM glob(coalesce(getvariable('providers_file'), 'providers.parquet')));
CREATE TABLE provider_ranges AS
SELECT * FROM query(
    CASE
        WHEN getvariable('providers_found') IS NULL
        THEN 'SELECT '''' AS first_key, '''' AS last_key, 0::BIGINT AS asn, '''' AS name WHERE false'
        ELSE 'SELECT * FROM read_parquet(coalesce(getvariable(''providers_file''), ''providers.parquet''))'
    END
);
