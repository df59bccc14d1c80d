-- `found` with `id`, the hash of the URL, and with `body`, a number that equal contents share.
CREATE VIEW keyed_resources AS
SELECT found.*, hash(url) AS id, coalesce(unread_bodies.body, hash(digest)) AS body
FROM found LEFT JOIN unread_bodies ON unread_bodies.id = hash(url);
