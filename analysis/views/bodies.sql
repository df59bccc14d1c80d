-- Each resource with a number, `body`, that equal contents share. It comes from the digest, else from `unread_bodies`.
CREATE VIEW bodies AS
SELECT url, body FROM keyed_resources;
