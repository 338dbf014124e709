import re

from ctxviz.ui import styles


def selectors_in(sheet):
    """Each selector of a style sheet, with lists taken apart and `:--names` left as they are."""
    for prelude in re.findall(r"([^{};]+)\{", styles.rules(sheet)):
        if prelude.strip().startswith("@"):
            continue
        depth, selector = 0, ""
        for character in f"{prelude},":
            depth += (character == "(") - (character == ")")
            if character == "," and not depth:
                yield " ".join(selector.split())
                selector = ""
            else:
                selector += character
