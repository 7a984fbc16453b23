- id: derive-check
  name: derive check
  description: Judge every step of the derivations in the changed documents.
  # A commit that touches only documents with no derivation in them should not be stopped.
  entry: derive check --allow-empty
  language: python
  files: '(?i)\.(tex|md|markdown|ipynb|rmd|qmd|rnw)$'
  require_serial: true
