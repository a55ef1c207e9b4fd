"""A model server on loopback that holds each request until the test says what the model does next."""

import contextlib
import itertools
import json
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from queue import SimpleQueue

from lab.wire import Call, Json, Request, gemini_events, messages_events, responses_events

_APIS = {"messages": messages_events, "responses": responses_events, "streamGenerateContent": gemini_events}

# Unique across servers, as the ids of real tool calls are.
_serials = itertools.count(1)


class Conversation:
    """The requests of one agent or subagent, which the server recognises by its prompt."""

    def __init__(self, number: int) -> None:
        self.prompt = f"Carry out script {number}."
        self.requests: SimpleQueue[Request] = SimpleQueue()
        self.replies: SimpleQueue[Call | None] = SimpleQueue()


class Model(ThreadingHTTPServer):
    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self._conversations: list[Conversation] = []
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def new_conversation(self) -> Conversation:
        self._conversations.append(Conversation(len(self._conversations)))
        return self._conversations[-1]

    def answer(self, request: Request) -> Call | None:
        numbers = re.findall(r"Carry out script (\d+)\.", request.prompts)
        if not numbers or not request.offers_tools:
            return None
        conversation = self._conversations[int(numbers[-1])]
        conversation.requests.put(request)
        return conversation.replies.get()

    def close(self) -> None:
        for conversation in self._conversations:
            conversation.replies.put(None)
        self.shutdown()
        self.server_close()


def _frame(event: Json) -> str:
    name = f"event: {event['type']}\n" if "type" in event else ""
    return f"{name}data: {json.dumps(event)}\n\n"


class _Handler(BaseHTTPRequestHandler):
    server: Model

    def do_POST(self) -> None:
        body = self.rfile.read(int(self.headers["Content-Length"]))
        api = _APIS.get(re.split("[/:]", self.path.partition("?")[0])[-1])
        if api is None:
            self.send_error(404)
            return
        events = api(self.server.answer(Request(json.loads(body))), next(_serials))
        stream = "".join(map(_frame, events)).encode()
        # Tests kill clients that are waiting for a reply.
        with contextlib.suppress(ConnectionError):
            self.send_response(200)
            self.send_header("Content-Type", "text/event-stream")
            self.send_header("Content-Length", str(len(stream)))
            self.end_headers()
            self.wfile.write(stream)

    def log_message(self, format: str, *args: object) -> None:
        pass
