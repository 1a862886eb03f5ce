import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

from tests.support.model import calls, says
from tests.support.processes import wait_for

SERVICES = {"gateway", "agent", "router", "parser", "dispatch", "policy", "vault", "tools"}


@pytest.fixture
def collector():
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers["content-length"]))
            for resource in ExportTraceServiceRequest.FromString(body).resource_spans:
                server.spans += [span for scope in resource.scope_spans for span in scope.spans]
            self.send_response(200)
            self.end_headers()

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.spans = []
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.mark.parametrize("shape", ["command", "cluster"])
def test_one_trace_follows_a_turn_through_every_service(collector, fresh, model, shape):
    telemetry = f'[telemetry]\notlp = "http://127.0.0.1:{collector.server_port}"'
    remit = fresh(shape, telemetry, OTEL_BSP_SCHEDULE_DELAY=50).start()
    script = model.script(calls("fs_read", path="notes.txt"), says("Read."))

    remit.command("run", script.task)

    def services_in_the_turns_trace():
        traces = [span.trace_id for span in collector.spans if span.name == "turn"]
        names = [span.name for span in collector.spans if span.trace_id in traces]
        return {name.split(".")[1] for name in names if "." in name}

    wait_for(lambda: services_in_the_turns_trace() == SERVICES)
    assert script.task not in str(collector.spans)
