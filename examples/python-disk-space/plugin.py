"""A plugin with no SDK: JSON-RPC on standard input and output is all there is to it."""

import itertools
import json
import queue
import shutil
import sys
import threading
import time
from datetime import date
from typing import Any

Json = dict[str, Any]

SCHEMA: Json = {
    "type": "object",
    "properties": {
        "folder": {"type": "string", "title": "A folder on the disk", "default": "/"},
        "percent": {"type": "integer", "title": "Warn at % full", "maximum": 100, "default": 90},
    },
}

ids = itertools.count(1)
replies: queue.Queue[Json] = queue.Queue()
writing = threading.Lock()


def send(message: Json) -> None:
    body = json.dumps({"jsonrpc": "2.0", **message}).encode()
    with writing:
        sys.stdout.buffer.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        sys.stdout.buffer.flush()


def ask(method: str, **params: object) -> None:
    """Only the loop asks, one thing at a time, so the next reply is its own."""
    send({"id": next(ids), "method": f"host/{method}", "params": params})
    if error := replies.get().get("error"):
        raise OSError(error["message"])


def loop(folder: str, percent: int) -> None:
    while True:
        try:
            usage = shutil.disk_usage(folder)
            full = round(100 - 100 * usage.free / usage.total)
            text = f"The disk of {folder} is {full}% full"
            if full >= percent:
                source = f"disk:full:{date.today()}"
                ask("emitMessage", message={"source": source, "channel": "disk", "content": text})
            ask("updateStatus", state="connected", message=text)
        except OSError as error:
            ask("updateStatus", state="error", message=f"{folder}: {error.strerror or error}")
        time.sleep(300)


def main() -> None:
    config: Json = {}
    while header := sys.stdin.buffer.readline():
        sys.stdin.buffer.readline()
        message: Json = json.loads(sys.stdin.buffer.read(int(header.split(b":")[1])))
        match message.get("method"):
            case None:
                replies.put(message)
            case "plugin/configSchema":
                send({"id": message["id"], "result": SCHEMA})
            case "initialize":
                config = message["params"]["config"]
                send({"id": message["id"], "result": {"capabilities": ["loop"]}})
            case "plugin/startLoop":
                threading.Thread(target=loop, kwargs=config, daemon=True).start()
                send({"id": message["id"], "result": {"ok": True}})
            case method:
                send({"id": message["id"], "error": {"code": -32601, "message": f"No {method}"}})


if __name__ == "__main__":
    main()
