"""The far end of Feishu's long connection."""

import itertools
import json
import queue
import threading
from contextlib import suppress

from websockets.exceptions import ConnectionClosed
from websockets.sync.server import serve

from bot.channels.feishu.frames import CONTROL, DATA, Frame, decode, encode

SERVICE = 33554678
TICKET = "ticket-4be1"


class FakeFeishuSocket:
    """Its frames are written by the product's codec, which a test pins to bytes from Feishu's SDK."""

    def __init__(self, feishu):
        self.open = []
        self.opened = 0
        self.pings = []
        self._acks = queue.Queue()
        self._ids = itertools.count(1)
        self._server = serve(self._serve, "127.0.0.1", 0)
        port = self._server.socket.getsockname()[1]
        feishu.socket_url = f"ws://127.0.0.1:{port}/ws/v2?device_id=1&service_id={SERVICE}&ticket={TICKET}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, daemon=True).start()
        return self

    def __exit__(self, *_):
        self.hang_up()
        self._server.shutdown()

    def hang_up(self):
        for socket in list(self.open):
            socket.close()

    def push(self, event, pieces=1):
        """Send an event, last piece first, and return the code that acknowledges it."""
        data, number = event if isinstance(event, bytes) else json.dumps(event).encode(), next(self._ids)
        size = -(-len(data) // pieces)
        for index in reversed(range(pieces)):
            headers = {"type": "event", "message_id": f"f{number}", "sum": str(pieces), "seq": str(index)}
            sent = Frame(number, 2**63 + number, SERVICE, DATA, headers, data[index * size : (index + 1) * size])
            self.open[-1].send(encode(sent))
        ack = self._acks.get(timeout=60)
        assert (ack.seq_id, ack.log_id, ack.service, ack.headers) == (number, sent.log_id, SERVICE, sent.headers)
        return json.loads(ack.payload)["code"]

    def _serve(self, socket):
        assert TICKET in socket.request.path
        self.open.append(socket)
        self.opened += 1
        with suppress(ConnectionClosed):
            for data in socket:
                frame = decode(data)
                if frame.method == CONTROL:
                    self.pings.append(frame)
                    socket.send(encode(Frame(service=SERVICE, headers={"type": "pong"})))
                else:
                    self._acks.put(frame)
        self.open.remove(socket)
