"""OpenTelemetry spans. Until `exporting` is entered they cost nothing, not even an import."""

from collections.abc import AsyncGenerator, Iterator
from contextlib import AbstractContextManager, aclosing, contextmanager, nullcontext
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from opentelemetry.trace import Span, Tracer

T = TypeVar("T")

_NOTHING = nullcontext()
_tracer: "Tracer | None" = None


@contextmanager
def exporting(service: str, endpoint: str) -> Iterator[None]:
    """Sends this process's spans to an OTLP/HTTP collector."""
    from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
    from opentelemetry.sdk.resources import Resource
    from opentelemetry.sdk.trace import TracerProvider
    from opentelemetry.sdk.trace.export import BatchSpanProcessor

    global _tracer
    provider = TracerProvider(resource=Resource.create({"service.name": service}))
    exporter = OTLPSpanExporter(f"{endpoint.rstrip('/')}/v1/traces", timeout=2)
    provider.add_span_processor(BatchSpanProcessor(exporter))
    _tracer = provider.get_tracer("remit")
    try:
        yield
    finally:
        _tracer = None
        provider.shutdown()


def span(name: str, **attributes: str) -> AbstractContextManager[object]:
    if _tracer is None:
        return _NOTHING
    return _active(_tracer.start_span(name, attributes=attributes), end=True)


def stream(name: str, items: AsyncGenerator[T]) -> AsyncGenerator[T]:
    """Puts a whole stream in one span, which is current only while the stream itself runs."""
    return items if _tracer is None else _within(_tracer.start_span(name), items)


def traceparent() -> str:
    """The current span, as a W3C header for `continued` to take up elsewhere."""
    if _tracer is None:
        return ""
    from opentelemetry import propagate

    carrier: dict[str, str] = {}
    propagate.inject(carrier)
    return carrier.get("traceparent", "")


def continued(traceparent: str) -> AbstractContextManager[object]:
    return _attached(traceparent) if _tracer and traceparent else _NOTHING


@contextmanager
def _attached(traceparent: str) -> Iterator[None]:
    from opentelemetry import context, propagate

    token = context.attach(propagate.extract({"traceparent": traceparent}))
    try:
        yield
    finally:
        context.detach(token)


@contextmanager
def _active(span: "Span", *, end: bool = False) -> Iterator[None]:
    from opentelemetry import trace

    # An error's message can quote a conversation, so a span gets only the error's type.
    with trace.use_span(span, end, record_exception=False, set_status_on_exception=False):
        try:
            yield
        except Exception as error:
            span.set_status(trace.StatusCode.ERROR, type(error).__name__)
            raise


async def _within(span: "Span", items: AsyncGenerator[T]) -> AsyncGenerator[T]:
    try:
        async with aclosing(items):
            while True:
                with _active(span):
                    item = await anext(items, None)
                if item is None:
                    return
                yield item
    finally:
        span.end()
