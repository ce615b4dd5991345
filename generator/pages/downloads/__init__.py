"""What a site offers beside its pages: its tables as files, a citation and a sitemap."""
