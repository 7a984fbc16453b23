"""Marking a class: assignments, submissions, marks, decisions and course platforms."""
