"""What `derive show` teaches. A topic is a TOML file: a problem, its prose, and no results."""

from derive.topics.files import read_topic, summaries

__all__ = ["problem_of", "read_topic", "summaries"]


def problem_of(name: str) -> tuple[str, list[str]]:
    """A topic's first result as LaTeX, with the givens that it is to be read under."""
    from derive.topics.teaching import teach

    lesson = teach(read_topic(name))
    return lesson.derivation.answer, lesson.givens
