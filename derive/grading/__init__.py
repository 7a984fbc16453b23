"""Assignments, submissions, marks and course platforms."""
