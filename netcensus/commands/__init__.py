"""Commands that replace those of Scrapy in this project."""
