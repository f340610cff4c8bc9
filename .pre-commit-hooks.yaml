- id: archcheck
  name: archcheck
  description: Check the repository against its architecture-policy.yaml.
  language: golang
  entry: archcheck check
  pass_filenames: false
  # Deleting a file can make a baseline entry stale, and pre-commit matches no deleted file.
  always_run: true
