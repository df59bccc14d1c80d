-- Each site as `default`, `parked`, `empty` or `real`, by the first rule that fits its home page.
CREATE TABLE site_kinds AS
WITH evidence AS (
    SELECT
        host, page_count, body_count, size, has_elements,
        strip_accents(lower(coalesce(title, ''))) AS heading,
        heading || ' | ' || strip_accents(lower(coalesce(description, ''))) AS wording
    FROM (
        SELECT host, count(*) FILTER (is_page) AS page_count, count(*) AS body_count FROM site_contents GROUP BY host
    ) LEFT JOIN (SELECT * FROM site_homes WHERE host = served_by) USING (host)
)
SELECT
    host,
    CASE
        -- Whatever its title says, a site with more pages than a placeholder has is real.
        WHEN page_count > 5 THEN 'real'
        -- The titles that web servers and hosting panels come with.
        WHEN regexp_matches(heading,
            '^welcome to (nginx|openresty|tengine|centos|caddy|xampp|wildfly|jboss)\b|^(it|caddy) works!?$'
            || '|\b(apache2?|nginx|http server|web server|lighttpd|litespeed|plesk)\b.*\b(default|test) page'
            || '|^test page for (the )?(apache|nginx|http)|^iis ?(\d[\d.]*|windows( server)?)( welcome)?$'
            || '|^microsoft internet information services|^apache tomcat(/[\d.]+)?$'
            || '|^(domain |site )?default (web ?site |web )?page$|^pagina (padrao|predefinida|por defeito)\b'
        ) THEN 'default'
        -- The name itself is said to be for sale, parked, just registered or expired.
        WHEN regexp_matches(wording,
            '\b(domain( name)?|dominio|this website|[a-z0-9-]+\.[a-z]{2,})'
            || ' ((is|may be|has been|has|esta|pode estar|encontra-se|foi) )?'
            || '(for sale|parked|expired|a venda|para venda|en venta|estacionado|parqueado|expirado|expirou)\b'
            || '|\b(domain( name)?|dominio) ((is|has been|was|esta|encontra-se|foi) )?'
            || '(registered|reserved|registado|registrado|reservado)\b'
            || '|\b(parked domain|domain parking|buy this domain|compr(e|ar) este dominio)\b'
        ) THEN 'parked'
        -- Nothing there yet, or any more.
        WHEN regexp_matches(heading,
            '\b(under construction|coming soon|account suspended|conta suspensa|em construcao|en construccion)\s*($|[^\w\s])'
            || '|^(brevemente|em breve)\W*$'
        ) THEN 'empty'
        WHEN body_count = 1 AND heading = 'index of /' THEN 'empty'
        WHEN body_count = 1 AND heading = '' AND size <= 512 AND NOT has_elements THEN 'empty'
        ELSE 'real'
    END AS kind
FROM evidence;
