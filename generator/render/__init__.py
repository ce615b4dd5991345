"""What all pages are written with: templates, styles, scripts, figures and packed data."""
