"""One worker of a crawl: the hosts that it holds, their pace, and its traffic with the back ends."""
