-- A generated web. Everything about URL number n of a site follows from (site, n), so links need no join to URLs.
SET TimeZone = 'UTC';

-- Uniform in [0, 1). The second hash mixes the bits that DuckDB's combination of hashes leaves related.
CREATE MACRO chance(key, purpose) AS (hash(hash(key::BIGINT * 64 + purpose) // 2 + seed()) >> 11) / 9007199254740992.0::DOUBLE;
CREATE MACRO below(bound, draw) AS floor(bound * draw)::BIGINT;
CREATE MACRO mostly_first(choices, draw) AS choices[1 + below(len(choices), draw ** 3)];
CREATE MACRO url_key(site, n) AS site::BIGINT * 1000000 + n;

-- Of each hundred URLs: 0-23 pages, 24-35 images, 36-38 other files, 39-50 redirects, and the rest fail or are left out.
CREATE MACRO slot_of(n) AS n * 37 % 100;
CREATE MACRO number_in(slot, hundred) AS hundred * 100 + slot * 73 % 100;
CREATE MACRO word(n) AS
    ['noticias', 'produtos', 'servicos', 'arquivo', 'eventos', 'municipio', 'loja', 'cursos', 'agenda', 'turismo', 'blog'][1 + n % 11];
-- Four pages in 24 show another again: 18 is a selection of it, 19 has a campaign's tag, 20 another query, and 21 is its
-- print view. This is the number of that other page.
CREATE MACRO shown_by(n) AS if(slot_of(n) BETWEEN 18 AND 21, number_in(slot_of(n) - 17, n // 100), n);
CREATE MACRO path_of(root, n) AS
    concat(word(n), '/', word(n // 11), '-', word(n // 121), '-', hex(hash(right(root, 9), n) >> 24).lower(), '-', n);
CREATE MACRO url_of(root, n) AS root || CASE WHEN n = 0 THEN '' ELSE path_of(root, shown_by(n)) || CASE
    WHEN slot_of(n) = 18 THEN '.html?cor=azul&tamanho=2'
    WHEN slot_of(n) = 19 THEN '.html?utm_source=boletim'
    WHEN slot_of(n) = 20 THEN '.html?menu=3'
    WHEN slot_of(n) = 21 THEN '/imprimir'
    WHEN slot_of(n) = 30 THEN '.png?v=7'
    WHEN slot_of(n) BETWEEN 24 AND 35 THEN '.img'
    WHEN slot_of(n) BETWEEN 36 AND 38 THEN '.bin'
    ELSE '.html'
END END;

CREATE TABLE webs AS
SELECT
    site,
    urls,
    site < live_hosts() AS alive,
    -- One name in ten is the bare form of the one before, with the same contents. Others share a domain.
    CASE WHEN site % 10 = 9 THEN site - 1 ELSE site END AS original,
    CASE WHEN site % 10 < 2 THEN 'grupo' || below(live_hosts() / 40, chance(site, 1) ** 3) ELSE word(original) || original END
        || '.pt' AS domain,
    CASE WHEN site % 10 < 2 THEN word(site) || site || '.' WHEN site % 10 < 9 THEN 'www.' ELSE '' END || domain AS host,
    CASE WHEN chance(site, 2) < 0.8 THEN 'https://' ELSE 'http://' END || host || '/' AS root,
    below(live_hosts() / 2, chance(original, 3) ** 4) AS machine,
    concat_ws('.', 10, machine // 65536, machine // 256 % 256, machine % 256) AS address,
    started_at() + chance(site, 4) * greatest(0, 14 * 86400 - urls * 4) AS first_at,
    chance(site, 5) < 0.02 AS is_deep
FROM sizes
ORDER BY site;

CREATE VIEW generated_hosts AS
SELECT
    host,
    domain,
    CASE WHEN NOT alive THEN NULL WHEN machine % 5 = 0 THEN [address, printf('2001:db8::%x', machine + 1)] ELSE [address] END
        AS addresses,
    CASE WHEN NOT alive THEN 'nxdomain' END AS dns_status,
    CASE WHEN alive THEN mostly_first(['Apache', 'nginx', 'cloudflare', 'LiteSpeed', 'Microsoft', NULL], chance(machine, 6)) END
        AS software,
    software AS server,
    CASE WHEN software = 'Microsoft' THEN 'Windows' WHEN software = 'Apache' AND machine % 3 = 0 THEN 'Linux' END AS os,
    CASE WHEN alive THEN if(machine % 97 = 96, '1.0', '1.1') END AS http_version,
    ['zone'] AS sources,
    ['zone:generated'] AS lists
FROM webs;

-- A table, so that its rows are shared among threads.
CREATE TABLE numbers AS SELECT site, unnest(range(urls)) AS n FROM webs;

CREATE VIEW places AS
SELECT
    *,
    url_key(site, n) AS key,
    slot_of(n) AS slot,
    url_of(root, n) AS url,
    CASE
        WHEN NOT alive THEN 'network_error'
        WHEN slot < 39 THEN 'ok'
        WHEN slot < 51 THEN 'redirect'
        WHEN slot < 61 THEN 'http_error'
        WHEN slot < 64 THEN 'network_error'
        WHEN slot < 74 THEN 'skipped'
        WHEN slot < 85 OR urls < 1000 THEN 'robots_excluded'
        WHEN slot < 95 THEN 'trap'
        ELSE 'limit'
    END AS outcome,
    outcome = 'ok' AND slot < 24 AS is_page,
    -- The next number is sometimes a redirect too, which makes chains.
    CASE WHEN outcome = 'redirect' THEN url_of(root, if(slot < 42, n + 73, number_in(slot - 39, n // 100)) % urls) END
        AS redirect_to,
    first_at + n * 4 + chance(key, 7) AS at_second
FROM numbers JOIN webs USING (site);

CREATE VIEW contents AS
SELECT
    *,
    -- Some files are the same all over the web, and some pages repeat within their site.
    CASE
        WHEN slot = 24 THEN url_key(live_hosts() * 2, below(5000, chance(key, 8) ** 3))
        WHEN slot IN (22, 23) THEN url_key(original, number_in(slot - 22, n // 100))
        ELSE url_key(original, n)
    END AS content,
    CASE WHEN slot BETWEEN 19 AND 21 THEN url_key(original, shown_by(n)) ELSE content END AS wording,
    wording % 1000000 AS wording_number,
    CASE WHEN outcome = 'ok' THEN below(if(slot < 36, 4000, 60000), (1.0001 - chance(content, 9)) ** -0.7 + 4 * chance(content, 10)) END
        AS size,
    CASE outcome
        WHEN 'ok' THEN 200
        WHEN 'redirect' THEN mostly_first([301, 302, 308], chance(key, 11))
        WHEN 'http_error' THEN mostly_first([404, 403, 500, 410, 503], chance(key, 11))
    END AS status,
    CASE WHEN NOT alive THEN 'dns' WHEN outcome = 'network_error'
        THEN mostly_first(['timeout', 'refused', 'read', 'tls'], chance(key, 11)) END AS error,
    CASE WHEN status IS NOT NULL OR error IS NOT NULL THEN if(slot BETWEEN 24 AND 38, 'HEAD', 'GET') END AS method
FROM places;

CREATE VIEW generated_resources AS
SELECT
    url, host, outcome, status, method, redirect_to, error, size,
    'surface' AS stratum,
    0 AS attempts,
    if(is_deep, least((n + 9) // 10, 200), ceil(ln(n + 1) / 2)) AS depth,
    CASE outcome WHEN 'robots_excluded' THEN 'robots_txt' WHEN 'limit' THEN 'unresponsive' WHEN 'skipped' THEN 'variant' END
        AS reason,
    CASE WHEN outcome = 'trap' THEN host || '/' || word(n) || '/*' END AS trap,
    CASE WHEN NOT alive THEN 'nxdomain' END AS dns_status,
    to_timestamp(first_at + n // 3) AS discovered_at,
    to_timestamp(at_second + 1) AS settled_at,
    CASE
        WHEN is_page THEN 'text/html'
        WHEN outcome != 'ok' THEN NULL
        WHEN slot < 36 THEN mostly_first(['image/jpeg', 'image/png', 'image/webp', 'image/gif', 'image/svg+xml'], chance(content, 12))
        ELSE mostly_first(
            ['application/pdf', 'text/css', 'text/javascript', 'application/zip', 'font/woff2', 'video/mp4', 'audio/mpeg'],
            chance(content, 12)
        )
    END AS mime,
    CASE WHEN outcome = 'ok' AND slot NOT BETWEEN 30 AND 36 THEN md5(content::TEXT) END AS digest,
    CASE WHEN outcome = 'ok' THEN
        if(is_page, mostly_first(['missing', 'valid', 'generated'], chance(key, 13)), 'valid') END AS date_class,
    CASE WHEN date_class = 'valid' THEN to_timestamp(started_at() - below(28 * 365 * 86400, chance(key, 14) ** 4)) END
        AS last_modified,
    CASE WHEN is_page THEN 'utf-8' END AS charset,
    strftime(last_modified::TIMESTAMP, '%a, %d %b %Y %H:%M:%S GMT') AS last_modified_header,
    CASE WHEN date_class = 'valid' THEN printf('"%x-%x"', size, epoch(last_modified)::BIGINT) END AS etag,
    CASE WHEN is_page AND chance(original, 37) < 0.3 THEN to_timestamp(started_at() - below(15 * 365 * 86400, chance(wording, 38) ** 2)) END
        AS stated_date,
    CASE WHEN is_page THEN md5('text' || wording)[:16] END AS text_digest,
    CASE WHEN is_page THEN md5('shingles' || wording)[:16] END AS text_fingerprint,
    CASE WHEN is_page THEN below(2000, chance(wording, 39) ** 2) END AS words,
    CASE WHEN is_page AND chance(original, 40) < 0.65 THEN url_of(root, shown_by(n)) END AS canonical,
    if(is_page, slot = 21 OR chance(content, 41) < 0.03, NULL) AS noindex,
    if(is_page, chance(content, 42) < 0.01, NULL) AS nofollow,
    if(is_page, chance(original, 43) < 0.05, NULL) AS has_login,
    if(is_page, chance(original, 44) < 0.03, NULL) AS is_shell,
    CASE WHEN is_page AND slot = 18 OR outcome = 'skipped' THEN host || '/' || word(n) || '/*?cor&tamanho' END AS pattern,
    CASE WHEN is_page AND slot = 18 THEN mostly_first(['selection', 'tool', NULL], chance(site, 45)) END AS view_kind,
    CASE WHEN is_page AND slot = 17 AND chance(site, 46) < 0.3 THEN host || '/' || word(n) || '/*' END AS barren_in,
    CASE WHEN is_page AND n = 0 AND chance(original, 47) < 0.1 THEN mostly_first(['parked', 'default', 'empty'], chance(original, 48)) END
        AS placeholder,
    CASE WHEN is_page THEN chance(content, 15) < 0.01 END AS soft_404,
    CASE WHEN is_page AND chance(wording, 16) < 0.97
        THEN concat_ws(' ', word(wording_number), word(wording_number // 11), wording_number, '|', domain) END AS title,
    CASE WHEN is_page AND chance(original, 17) < 0.6 THEN concat_ws(' ', 'Tudo sobre', word(n), 'e', word(n // 7), digest) END
        AS description,
    CASE WHEN is_page THEN mostly_first(['5', NULL, '4.01'], chance(original, 18)) END AS html_version,
    CASE WHEN is_page THEN mostly_first([NULL, 'WordPress 6.5', 'Joomla! 4', 'Drupal 10'], chance(original, 19)) END AS generator,
    if(is_page, title IS NOT NULL, NULL) AS has_title,
    if(is_page, description IS NOT NULL, NULL) AS has_description,
    if(is_page, generator IS NOT NULL, NULL) AS has_generator,
    if(is_page, chance(original, 20) < 0.2, NULL) AS has_author,
    if(is_page, chance(content, 21) < 0.6, NULL) AS has_forms,
    if(is_page, chance(content, 22) < 0.001, NULL) AS has_applets,
    if(is_page, chance(content, 23) < 0.9, NULL) AS has_scripts,
    if(is_page, chance(content, 24) < 0.2, NULL) AS has_tables,
    if(is_page, chance(content, 25) < 0.15, NULL) AS has_frames,
    if(is_page, chance(content, 26) < 0.9, NULL) AS has_images
FROM contents;

CREATE VIEW generated_transactions AS
SELECT
    url, host, method, status, error, address,
    to_timestamp(at_second) AS started_at,
    if(error = 'timeout', 60, (0.02 + chance(machine, 27) * 0.3) * (1.001 - chance(key, 28)) ** -0.5) AS seconds,
    if(status IS NULL, 0, 400) + if(is_page, size // 3, 0) AS bytes
FROM contents
WHERE alive AND method IS NOT NULL
ORDER BY at_second, key;

-- Within a site, links favour the first URLs, as menus do. Between sites, they favour the largest.
CREATE VIEW generated_links AS
SELECT url AS source, unnest(list_transform(
    list_distinct(list_transform(range(2 + below(68, chance(key, 29) ** 2)), lambda i: CASE
        WHEN i % 4 = 1 THEN number_in(24 + below(12, chance(key * 70 + i, 30)), below(urls / 100, chance(key * 70 + i, 31) ** 2))
        WHEN i % 4 = 2 THEN number_in(below(24, chance(key * 70 + i, 30)), below(urls / 100, chance(key * 70 + i, 31) ** 4))
        ELSE below(urls, chance(key * 70 + i, 31))
    END % urls)),
    lambda m: {'target': url_of(root, m), 'kind': if(slot_of(m) BETWEEN 24 AND 35, 'embed', 'navigation')}
), recursive := true)
FROM places
WHERE is_page
UNION ALL
SELECT url, other.root, 'navigation'
FROM (SELECT url, below(live_hosts() * 1.05, chance(key, 32) ** 4) AS site FROM places WHERE is_page AND slot % 3 = 0)
JOIN (SELECT site, root FROM webs) other USING (site)
UNION ALL
SELECT url, unnest([
    concat(
        'https://www.exterior', below(200000, chance(key, 33) ** 5), '.',
        mostly_first(['com', 'org', 'eu', 'net', 'br', 'es', 'uk'], chance(key, 34)), '/', word(n), '/', below(1000, chance(key, 35))
    ),
    mostly_first(['mailto:geral@' || domain, 'tel:+351200000000', 'javascript:void(0)', 'ftp://ftp.' || domain || '/'], chance(key, 36))
][:1 + slot % 2]), 'navigation'
FROM places
WHERE is_page
UNION ALL
SELECT url, redirect_to, 'redirect' FROM places WHERE outcome = 'redirect';
