"""The one style of chart, and charts as files, pages and calculators."""
