-- The provider of each site: the autonomous system of its least address that has one, IPv4 first.
CREATE TABLE site_providers AS
WITH split AS (
    SELECT
        host,
        address,
        list_filter(string_split(split_part(address, '::', 1), ':'), lambda part: part <> '') AS head,
        list_filter(string_split(split_part(address, '::', 2), ':'), lambda part: part <> '') AS tail
    FROM (SELECT host, lower(unnest(addresses)) AS address FROM sites)
), keyed AS (
    -- The IP version, then the address in full hexadecimal, which sorts as the addresses do.
    SELECT
        host,
        CASE
            WHEN contains(address, ':') THEN '6' || array_to_string(list_transform(
                list_resize(head, greatest(8 - len(tail), 0), '0') || tail, lambda part: lpad(part, 4, '0')
            ), '')
            ELSE '4' || array_to_string(list_transform(
                string_split(address, '.'), lambda part: printf('%02x', TRY_CAST(part AS INTEGER))
            ), '')
        END AS address_key
    FROM split
)
SELECT host, 'AS' || arg_min(asn, address_key) AS provider, arg_min_null(name, address_key) AS provider_name
FROM keyed ASOF JOIN provider_ranges ON address_key >= first_key
WHERE address_key <= last_key
GROUP BY host;
