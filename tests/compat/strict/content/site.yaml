title: Strict site
url: https://example.org/strict/
logo: logo.svg
colours:
  accent: "#7a1f5c #f0a6d6"
  series_1: "#0b7285"
authors: [Ada Example, Example Lab]
citation: {title: A longer title, year: 2026, version: "1.2", doi: 10.1234/abcd}
