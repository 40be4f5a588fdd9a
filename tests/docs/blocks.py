"""The code in a page of the manual."""

import re
from pathlib import Path


def blocks(page):
    """Each fenced block's language and code, in order."""
    return re.findall(r"^```(\w*)\n(.*?)^```$", Path(page).read_text(), re.MULTILINE | re.DOTALL)


def python_of(page):
    return "\n\n".join(code for language, code in blocks(page) if language == "python")
