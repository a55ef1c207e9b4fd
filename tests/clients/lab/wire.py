"""The model APIs, as far as the clients need them: Anthropic's Messages, OpenAI's Responses, and Gemini's."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

Json = dict[str, Any]


@dataclass(frozen=True)
class Call:
    """A tool call by the model. Text in place of arguments is the input of a free-form tool."""

    tool: str
    arguments: Json | str
    namespace: str | None = None


@dataclass(frozen=True)
class Request:
    """What a client sent to the model."""

    body: Json

    @property
    def history(self) -> list[Json]:
        return list(self.body.get("messages") or self.body.get("input") or self.body.get("contents") or [])

    @property
    def offers_tools(self) -> bool:
        """False for side requests, such as for a title, which repeat the prompt."""
        has_tools = self.body.get("tools") or any("tools" in item for item in self.history)
        return bool(has_tools) and "format" not in self.body.get("text", {})

    @property
    def prompts(self) -> str:
        """The text addressed to the model, without its own words and the results of its calls."""
        messages = [item for item in self.history if not _by_model(item) and item.keys() & {"content", "parts"}]
        return "\n".join(text for item in messages for text in _texts(item, results=False))

    @property
    def system(self) -> str:
        """The instructions that stand apart from the conversation."""
        return "\n".join(_texts([self.body.get(key) for key in ("system", "systemInstruction")]))

    @property
    def news(self) -> str:
        """Everything that the client added since the model last spoke."""
        start = max((index + 1 for index, item in enumerate(self.history) if _by_model(item)), default=0)
        return "\n".join(_texts(self.history[start:]))


def _by_model(item: Json) -> bool:
    return item.get("role") in ("assistant", "model") or item.get("type", "").endswith("_call")


def _texts(value: object, *, results: bool = True) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, list):
        for element in value:
            yield from _texts(element, results=results)
    elif isinstance(value, dict) and (results or not (value.get("type") == "tool_result" or "response" in value)):
        for key in ("content", "encrypted_content", "error", "functionResponse", "output", "parts", "response", "text"):
            yield from _texts(value.get(key), results=results)


def messages_events(call: Call | None, serial: int) -> list[Json]:
    """A streamed Messages reply that makes `call`, or ends the turn."""
    block: Json = {"type": "text", "text": ""}
    delta: Json = {"type": "text_delta", "text": "Finished."}
    if call:
        block = {"type": "tool_use", "id": f"toolu_{serial}", "name": call.tool, "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(call.arguments)}
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": f"msg_{serial}", "type": "message", "role": "assistant", "model": "scripted", "content": []}
    return [
        {"type": "message_start", "message": message | {"usage": usage}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": "tool_use" if call else "end_turn"}, "usage": usage},
        {"type": "message_stop"},
    ]


def responses_events(call: Call | None, serial: int) -> list[Json]:
    """A streamed Responses reply that makes `call`, or ends the turn."""
    item: Json = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "Finished."}]}
    if call:
        item = {"call_id": f"call_{serial}", "name": call.tool}
        if isinstance(call.arguments, str):
            item |= {"type": "custom_tool_call", "input": call.arguments}
        else:
            item |= {"type": "function_call", "arguments": json.dumps(call.arguments), "namespace": call.namespace}
    response = {"id": f"resp_{serial}", "usage": {"input_tokens": 1, "output_tokens": 1, "total_tokens": 2}}
    return [
        {"type": "response.created", "response": response},
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": response},
    ]


def gemini_events(call: Call | None, serial: int) -> list[Json]:
    """A streamed Gemini reply that makes `call`, or ends the turn."""
    part: Json = {"text": "Finished."}
    if call:
        part = {"functionCall": {"id": f"call_{serial}", "name": call.tool, "args": call.arguments}}
    candidate = {"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}
    return [{"candidates": [candidate], "usageMetadata": {"promptTokenCount": 1, "totalTokenCount": 2}}]
