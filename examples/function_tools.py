"""Two functions as tools. The one that changes something has to be approved."""

import asyncio
from typing import Annotated

from pydantic import Field

from remit import Approval, Remit, ToolContext, ToolError, tool

STOCK = {"tea": 3, "coffee": 0}
ORDERS: dict[str, dict] = {}


@tool(read_only=True)
def in_stock(product: str) -> int:
    """How many boxes of a product there are."""
    if product not in STOCK:
        raise ToolError(f"We only sell {' and '.join(STOCK)}.")
    return STOCK[product]


@tool(retry_safe=True)
async def order(context: ToolContext, product: str, boxes: Annotated[int, Field(gt=0)] = 1) -> dict:
    """Order more from the supplier.

    Args:
        boxes: Each holds 20 packets.
    """
    return ORDERS.setdefault(context.call_id, {"product": product, "boxes": boxes})


def ask(approval: Approval) -> bool:
    return input(f"Allow {approval.tool} {approval.arguments}? [y/n] ") == "y"


async def main():
    async with Remit(tools=[in_stock, order], approve=ask) as remit:
        result = await remit.run("If we are out of coffee, order two boxes.")
        print(result.error or result.text, list(ORDERS.values()))


asyncio.run(main())
