"""An Agno agent with its history in SQLite.

The option `edits` goes to Anthropic's context editing. Any other is an argument of Agno's Agent.
"""

import os

import bench
from agno.agent import Agent
from agno.db.sqlite import SqliteDb
from agno.tools.function import Function


def model(edits: list | None):
    if bench.PROVIDER == "anthropic":
        from agno.models.anthropic import Claude

        editing = {"betas": ["context-management-2025-06-27"], "context_management": {"edits": edits}}
        return Claude(id=bench.MODEL, max_tokens=bench.MAX_OUTPUT_TOKENS, **(editing if edits else {}))

    from agno.models.openai import OpenAIChat

    # Agno would send the system prompt in the developer role, which local servers may not know.
    roles = {**OpenAIChat.default_role_map, "system": "system"}
    return OpenAIChat(id=bench.MODEL, role_map=roles)


arguments = dict(bench.OPTIONS)
agent = Agent(
    model=model(arguments.pop("edits", None)),
    db=SqliteDb(db_file=os.path.join(os.environ["CTXBENCH_STATE_DIR"], "agno.db")),
    session_id="bench",
    system_message=bench.SYSTEM or None,
    tools=[
        Function(**each, entrypoint=bench.tool_function(each), skip_entrypoint_processing=True)
        for each in bench.TOOLS
    ],
    add_history_to_context=True,
    telemetry=False,
    **arguments,
)

for question in bench.questions():
    bench.reply(agent.run(question).content or "")
