-- The hosts and domains that are written in punycode.
SELECT host AS name FROM discovered WHERE contains(host, 'xn--')
UNION
SELECT domain FROM domain_rankings WHERE contains(domain, 'xn--');
