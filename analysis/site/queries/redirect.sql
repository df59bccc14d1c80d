-- Where one URL redirects.
SELECT redirect_to FROM discovered WHERE host = $host AND url = $url AND outcome = 'redirect' AND redirect_to LIKE 'http%';
