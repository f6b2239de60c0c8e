"""Faults between the browser and the real server."""

import re

POLL = re.compile(r"/unread-count\?")
LIST = re.compile(r"/notifications\?")
READ = re.compile(r"/read\?")
API = re.compile(r"/api/v1/")

CORS = {"Access-Control-Allow-Origin": "*", "Access-Control-Expose-Headers": "Retry-After"}


def unavailable(route, retry_after=1):
    route.fulfill(status=503, headers=CORS | {"Retry-After": str(retry_after)}, json={"detail": "Unavailable"})


class LateReply:
    """Lets the next matching request reach the server, and keeps its reply until told."""

    def __init__(self, page, url):
        self._page = page
        self._held = None
        page.route(url, self._hold, times=1)

    def _hold(self, route):
        self._held = (route, route.fetch())

    def wait(self):
        for _ in range(750):
            if self._held:
                return
            self._page.wait_for_timeout(20)
        raise AssertionError("The request was never sent")

    def deliver(self):
        self.wait()
        route, response = self._held
        route.fulfill(response=response)


def rewrite_items(page, **fields):
    """Make the list hold what the service itself would refuse."""

    def rewrite(route):
        response = route.fetch()
        body = response.json()
        route.fulfill(response=response, json=body | {"items": [item | fields for item in body["items"]]})

    page.route(LIST, rewrite)
