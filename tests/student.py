"""A browser's side of Streamlit's protocol, without the drawing. Thirty fit in one process."""

import asyncio
import time
from contextlib import suppress

from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.asyncio.client import connect


class Student:
    """Opens one link, and polls as a browser does. `seconds` are those until the first figure."""

    def __init__(self, address, link):
        self.socket = f"{address.replace('http', 'ws')}/_stcore/stream"
        self.page, _, self.query = link.partition("?")
        self.elements, self.seconds, self.has_figure = [], None, asyncio.Event()

    async def _ask(self, server, **state):
        state |= {"page_name": self.page, "query_string": self.query}
        await server.send(BackMsg(rerun_script=state).SerializeToString())

    async def _poll(self, server, timer):
        while True:
            await asyncio.sleep(timer.interval)
            await self._ask(server, fragment_id=timer.fragment_id, is_auto_rerun=True)

    async def attend(self):
        start, polls = time.monotonic(), {}
        async with connect(
            self.socket, subprotocols=["streamlit"], max_size=None, proxy=None
        ) as server:
            await self._ask(server)
            try:
                async for data in server:
                    message = ForwardMsg.FromString(data)
                    if message.HasField("new_session") and not message.metadata.run.fragment_ids:
                        while polls:  # a whole run starts its timers anew
                            polls.popitem()[1].cancel()
                    if (timer := message.auto_rerun).interval and timer.fragment_id not in polls:
                        polls[timer.fragment_id] = asyncio.create_task(self._poll(server, timer))
                    self.elements.append(element := message.delta.new_element)
                    if element.HasField("plotly_chart") and self.seconds is None:
                        self.seconds = time.monotonic() - start
                        self.has_figure.set()
            finally:
                for poll in polls.values():
                    poll.cancel()


def attend(address, links, patience=60, meanwhile=()):
    """The students of `links`, once each has a figure. Those of `meanwhile` came earlier."""

    async def lesson():
        async with asyncio.TaskGroup() as group:
            tasks = [group.create_task(Student(address, link).attend()) for link in meanwhile]
            await asyncio.sleep(5 * bool(meanwhile))
            students = [Student(address, link) for link in links]
            tasks += [group.create_task(student.attend()) for student in students]
            with suppress(TimeoutError):
                figures = asyncio.gather(*(student.has_figure.wait() for student in students))
                await asyncio.wait_for(figures, patience)
            for task in tasks:
                task.cancel()
        return students

    return asyncio.run(lesson())
