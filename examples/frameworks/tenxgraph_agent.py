"""A 10xGraph ReactAgent. The options name its context manager and hold the manager's own arguments."""

import asyncio

import bench
from tenxgraph.core.state import Message, MessageContextManager, SummaryContextManager
from tenxgraph.prebuilt.agent import ReactAgent
from tenxgraph.storage.checkpointer import InMemoryCheckpointer
from tenxgraph.utils import tool

# 10xGraph takes the provider from a prefix, which it does not send.
MODEL = f"{bench.PROVIDER.removesuffix('-chat')}/{bench.MODEL}"
STYLE = {"openai": {"api_style": "responses"}, "openai-chat": {"api_style": "chat"}}.get(bench.PROVIDER, {})


def context_manager(manager: str, **arguments):
    if manager == "window":
        return MessageContextManager(**arguments)
    return SummaryContextManager(**{"model": MODEL, **STYLE, **arguments})


async def main() -> None:
    agent = ReactAgent(
        model=MODEL,
        system_prompt=[{"role": "system", "content": bench.SYSTEM}] if bench.SYSTEM else None,
        tools=[tool(**each)(bench.tool_function(each)) for each in bench.TOOLS],
        context_manager=context_manager(**bench.OPTIONS),
        trim_context=True,
        reasoning_config=None,
        **STYLE,
    )
    async with agent.compile(checkpointer=InMemoryCheckpointer()) as graph:
        for question in bench.questions():
            turn = {"messages": [Message.text_message(question)]}
            result = await graph.ainvoke(turn, {"thread_id": "bench", "user_id": "bench"})
            bench.reply(result["messages"][-1].text())


asyncio.run(main())
