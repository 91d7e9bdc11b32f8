"""A KeGAL graph that is compiled once for each turn, with the chat history kept by the caller.

It is one node, unless the option `react` holds the settings of a ReAct controller, which then has one
worker. KeGAL compacts only such a controller's loop, and never a chat history.
"""

import os

import bench
from kegal import Compiler

REACT = bench.OPTIONS.get("react")
ROUTING = "Send each step to the researcher. When you can answer, set done and give final_answer."
DECISION = {
    "type": "object",
    "properties": {
        "next_agent": {"type": "string", "enum": ["researcher"]},
        "agent_input": {"type": "string"},
        "done": {"type": "boolean"},
        "final_answer": {"type": "string"},
    },
    "required": ["next_agent", "agent_input", "done", "final_answer"],
    "additionalProperties": False,
}


def prompt(system: dict, request: str) -> dict:
    # KeGAL treats braces in a template as placeholders.
    parts = {tag: text.replace("{", "{{").replace("}", "}}") for tag, text in system.items() if text}
    return {"template": {"system_template": parts, "prompt_template": {"request": request}}}


def node(name: str, **settings) -> dict:
    return {"id": name, "model": 0, "max_tokens": bench.MAX_OUTPUT_TOKENS, "show": True, **settings}


assistant = node("assistant", prompt={"template": 0, "user_message": True, "chat_history": "chat"})
graph = {
    "models": [
        {
            # KeGAL's Anthropic adapter passes an argument that the pinned SDK does not take.
            "llm": "openai",
            "model": bench.MODEL,
            "api_key": os.environ["OPENAI_API_KEY"],
            "context_window": bench.CONTEXT_WINDOW,
        }
    ],
    "prompts": [prompt({"role": bench.SYSTEM, "routing": REACT and ROUTING}, "{user_message}")],
    "chat_history": {"chat": []},
    "nodes": [assistant],
    "edges": [{"node": "assistant"}],
}
if REACT:
    assistant.update(react=REACT, react_output=DECISION)
    graph["prompts"].append(prompt({"role": "You carry out one step of a task."}, "{message_passing}"))
    graph["nodes"].append(node("researcher", prompt={"template": 1}, message_passing={"input": True}))
    graph["edges"][0]["react"] = [{"node": "researcher"}]

with Compiler(source=graph) as compiler:
    for question in bench.questions():
        compiler.user_message = question
        compiler.compile()
        answer = "\n".join(compiler.get_outputs().nodes[-1].response.messages or [])
        compiler.chat_history["chat"] += [
            {"role": "user", "content": question},
            {"role": "assistant", "content": answer},
        ]
        bench.reply(answer)
