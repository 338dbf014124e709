"""The arguments with which `bill` and `audit` take a person's own prices and names."""

import argparse

from ctxviz.chat import excerpt
from ctxviz.cost.pricing import Pricing
from ctxviz.errors import InputError
from ctxviz.providers import catalog
from ctxviz.providers.models import Prices

_PRICE = "MODEL=INPUT,OUTPUT[,READ[,WRITE]]"


def add_price_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--price",
        action="append",
        default=[],
        metavar=_PRICE,
        help="your own prices for a model, in dollars a million tokens; may be repeated",
    )
    parser.add_argument(
        "--alias",
        action="append",
        default=[],
        metavar="NAME=MODEL",
        help="which model a private deployment is; =MODEL is for calls that name none; may be repeated",
    )


def pricing_of(arguments: argparse.Namespace) -> Pricing:
    own = dict(map(_price, arguments.price))
    aliases = {}
    for text in arguments.alias:
        name, equals, model = (part.strip() for part in text.rpartition("="))
        if not (equals and model):
            raise InputError(f"--alias {excerpt(text)} must be NAME=MODEL, such as prod-chat=gpt-4o.")
        aliases[name] = catalog.lookup(model, own.get(model, Prices())).name
    return Pricing(own, aliases)


def _price(text: str) -> tuple[str, Prices]:
    name, _, figures = text.rpartition("=")
    try:
        prices = [
            float(each.strip().removeprefix("$")) if each.strip() else None for each in figures.split(",")
        ]
    except ValueError:
        prices = []
    if not name.strip() or not 2 <= len(prices) <= 4:
        raise InputError(f"--price {excerpt(text)} must be {_PRICE}, such as gpt-4o=2.5,10,1.25.")
    return name.strip(), Prices(*prices)
