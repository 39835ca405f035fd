"""Options, and loading what they name: rule sets, cost models, extractors and schedulers."""
