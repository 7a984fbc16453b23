"""Finding mathematics in files and judging it step by step."""
