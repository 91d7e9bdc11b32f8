"""What the example agents share: the settings that ctxbench passes, its line protocol and its tools."""

import inspect
import json
import os
import sys
import urllib.request
from collections.abc import Callable, Iterator

MODEL = os.environ["CTXBENCH_MODEL"]
PROVIDER = os.environ["CTXBENCH_PROVIDER"]
SYSTEM = os.environ["CTXBENCH_SYSTEM"]
OPTIONS = json.loads(os.environ["CTXBENCH_OPTIONS"])
TOOLS = [{"description": tool["name"], **tool} for tool in json.loads(os.environ["CTXBENCH_TOOLS"])]
CONTEXT_WINDOW = int(os.environ["CTXBENCH_CONTEXT_WINDOW"] or 0) or None
MAX_OUTPUT_TOKENS = int(os.environ["CTXBENCH_MAX_OUTPUT_TOKENS"] or 1024)

# Frameworks print and log as they please, and stdout is for replies alone.
_replies = sys.stdout
sys.stdout = sys.stderr


def questions() -> Iterator[str]:
    return (json.loads(line)["user"] for line in sys.stdin)


def reply(text: str) -> None:
    print(json.dumps({"reply": text}), file=_replies, flush=True)


def tool_function(tool: dict) -> Callable[..., str]:
    """A function that fetches the scenario's result for a call to the tool."""

    def call(**arguments: object) -> str:
        given = {name: value for name, value in arguments.items() if value is not None}
        request = urllib.request.Request(
            os.environ["CTXBENCH_TOOL_URL"],
            json.dumps({"name": tool["name"], "input": given}).encode(),
            {"authorization": f"Bearer {os.environ['CTXBENCH_TOKEN']}"},
        )
        with urllib.request.urlopen(request) as response:
            return json.load(response)["content"]

    call.__name__ = tool["name"]
    # 10xGraph passes only the arguments that the signature names.
    call.__signature__ = inspect.Signature(
        [
            inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None)
            for name in tool["parameters"]["properties"]
        ]
    )
    return call
