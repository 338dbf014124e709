"""Published figures: Liu et al. 2023, "Lost in the Middle", arXiv 2307.03172, appendix G and table 1."""

CREDIT = "Liu et al., “Lost in the Middle”, 2023 (arXiv 2307.03172), appendix G"

POSITIONS = (1, 5, 10, 15, 20)  # of the one useful document among 20
# In per cent. The first model is the one of which the closed-book figure is given.
ACCURACY = {
    "GPT-3.5-Turbo": (75.8, 57.2, 53.8, 55.4, 63.2),
    "Claude-1.3": (59.9, 55.9, 56.8, 57.2, 60.1),
    "MPT-30B-Instruct": (53.7, 51.8, 52.2, 52.7, 56.3),
    "LongChat-13B (16K)": (68.6, 57.4, 55.3, 52.5, 55.0),
}
WITH_NO_DOCUMENTS = 56.1


def finding() -> str:
    model, (first, _, middle, _, last) = next(iter(ACCURACY.items()))
    return (
        f"{model} was right {first}% of the time with the useful document first, {last}% with it last, and "
        f"{middle}% with it in the middle. With no documents at all, it scored {WITH_NO_DOCUMENTS}%."
    )
