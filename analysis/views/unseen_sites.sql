-- Hosts that serve the web but whose content the crawl could not see, with the first `cause` that fits: `bot_check`,
-- `login`, `scripts`, `nofollow` or `robots`. One that gave no resource is not among the sites. A placeholder hides nothing.
CREATE TABLE unseen_sites AS
WITH plainly_seen AS (
    -- These show over five pages, which settles it below. They have most of the URLs.
    SELECT host
    FROM found
    WHERE is_page AND soft_404 IS NOT true AND is_shell IS NOT true AND words > 100
    GROUP BY host
    HAVING count(DISTINCT hash(text_digest)) FILTER (text_digest IS NOT NULL) > 5
), judged AS MATERIALIZED (
    SELECT
        host, url, outcome, reason, status, nofollow, is_shell, redirect_to,
        hash(coalesce(text_digest, digest, url)) AS content,
        regexp_full_match(url, 'https?://[^/]+/') AS is_root,
        outcome = 'ok' AND mime IN ('text/html', 'application/xhtml+xml') AND soft_404 IS NOT true AS is_page,
        -- What a person reads, unlike the parts that pages are made of.
        outcome = 'ok' AND regexp_matches(mime, 'pdf|msword|ms-excel|document|zip|^audio|^video') AS is_document,
        coalesce(is_page AND words <= 100 AND (has_login OR regexp_matches(strip_accents(lower(title)),
            '^(log ?in|sign in|iniciar sessao|autenticacao|e necessario (iniciar|entrar|autenticar))\b')), false) AS is_gate
    FROM discovered ANTI JOIN plainly_seen USING (host)
), counted AS (
    SELECT
        host,
        count(*) FILTER (outcome = 'ok') AS resources,
        count(*) FILTER (is_document) AS documents,
        count(*) FILTER (is_page) AS page_urls,
        count(*) FILTER (is_page AND NOT is_gate AND is_shell IS NOT true) AS shown_urls,
        count(*) FILTER (is_page AND nofollow IS false) AS followed,
        count(*) FILTER (outcome = 'blocked') AS blocked,
        count(*) FILTER (status = 401 AND outcome = 'http_error') AS refused,
        count(*) FILTER (CASE WHEN reason = 'nofollow' THEN may_be_page(url) END) AS unfollowed,
        count(*) FILTER (outcome = 'robots_excluded' AND reason IS DISTINCT FROM 'nofollow') AS excluded,
        count(*) FILTER (
            CASE WHEN outcome = 'robots_excluded' AND reason IS DISTINCT FROM 'nofollow' THEN may_be_page(url) END
        ) AS excluded_pages,
        bool_or(is_gate) AS has_gate,
        bool_or(is_shell) AS has_shell,
        min(redirect_to) FILTER (
            is_root AND regexp_extract(redirect_to, '^https?://([^/:]+)', 1) <> host
        ) AS leaves_for
    FROM judged
    GROUP BY host
    HAVING blocked + refused + unfollowed + excluded > 0 OR has_gate OR has_shell OR leaves_for IS NOT NULL
), different AS (
    SELECT
        host, count(*) AS pages, count(*) FILTER (is_gate) AS gates,
        count(*) FILTER (NOT is_gate AND is_shell IS NOT true) AS shown
    FROM (SELECT DISTINCT host, content, is_gate, is_shell FROM judged SEMI JOIN counted USING (host) WHERE is_page)
    GROUP BY host
), evidence AS (
    SELECT
        counted.*, coalesce(gates, 0) AS gates, coalesce(shown, 0) + documents AS seen,
        coalesce(home.is_gate, false) AS opens_on_gate, coalesce(home.is_shell, false) AS opens_on_shell,
        -- A single sign-on elsewhere, which is not the same site by its other name.
        coalesce(regexp_matches(leaves_for, '(?i)[/.](log[io]n|sign-?in|sso|saml2?|oauth2?|adfs|cas|idp|auth)[/.?]|/login$')
            AND regexp_extract(leaves_for, '^https?://(?:www\.)?([^/:]+)', 1) <> regexp_replace(host, '^www\.', ''),
            false) AS signs_on_elsewhere
    FROM counted
    LEFT JOIN different USING (host)
    LEFT JOIN (
        SELECT host, is_gate, is_shell FROM judged SEMI JOIN site_homes USING (host, url) WHERE is_gate OR is_shell
    ) AS home USING (host)
    ANTI JOIN (SELECT host FROM site_kinds WHERE kind <> 'real') USING (host)
)
SELECT
    host,
    CASE
        WHEN seen > 5 THEN NULL
        WHEN leaves_for IS NOT NULL THEN CASE WHEN signs_on_elsewhere AND seen = 0 THEN 'login' END
        WHEN blocked > seen THEN 'bot_check'
        WHEN refused > seen OR (gates > 0 AND seen = 0) OR (opens_on_gate AND gates <= 2) THEN 'login'
        WHEN opens_on_shell OR (has_shell AND seen <= 1 AND page_urls > 2 * shown_urls) THEN 'scripts'
        WHEN unfollowed > 0 AND page_urls > 0 AND followed = 0 THEN 'nofollow'
        WHEN (excluded > 0 AND resources = 0) OR (seen <= 1 AND excluded_pages > seen) THEN 'robots'
        WHEN has_shell AND seen = 0 THEN 'scripts'
    END AS cause,
    resources
FROM evidence
WHERE cause IS NOT NULL;
