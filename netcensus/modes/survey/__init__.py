"""A survey of registered domains: how each is used, what it runs and which standards it keeps.

docs/methods/survey.md defines the answers. A domain has a fixed allowance of requests, so a survey retries less than a
crawl, and a check for which none is left stays unknown. No domain is judged by its address alone, because real sites
share addresses with parked names. One owner's domains that all show a real site stay `active`, unless that site is a
single short page.
"""
