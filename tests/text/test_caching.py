import random
import time

from ctxviz.text import caching, words


def counted(**limits):
    asked = []
    return asked, caching.remembered(**limits)(lambda text: asked.append(text) or text.upper())


def test_a_cache_keeps_few_texts_and_no_long_one():
    asked, work = counted(size=2, longest=3)
    texts = ["a", "a", "long", "long", "b", "c", "a"]
    assert [work(text) for text in texts] == [text.upper() for text in texts]
    assert asked == ["a", "long", "long", "b", "c", "a"]


def test_texts_are_forgotten_on_time_with_no_further_call(monkeypatch):
    monkeypatch.setattr(caching, "_is_due", caching.threading.Lock())
    _, work = counted(size=2)
    for _ in range(2):
        work("private")
        caching.forget_soon(0.01)
        deadline = time.monotonic() + 10
        while work.cache_info().currsize and time.monotonic() < deadline:
            time.sleep(0.01)
        assert work.cache_info().currsize == 0


def test_a_text_read_by_lines_has_the_sentences_that_it_has_whole():
    pieces = ["Dr", "1", "12", "no", "Ann", "B", "a.m", *"好..!?…。”)   \n\n\r"]
    rng = random.Random(1)
    for _ in range(2000):
        text = "".join(rng.choices(pieces, k=rng.randrange(25)))
        assert words.sentences(text) == list(words._sentences(text)), repr(text)
