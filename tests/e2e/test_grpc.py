"""The public API, through gRPC's own client."""

import grpc
import pytest
from google.protobuf.descriptor_pool import DescriptorPool
from google.protobuf.message_factory import GetMessageClass
from grpc_health.v1 import health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha.proto_reflection_descriptor_database import (
    ProtoReflectionDescriptorDatabase,
)

from tests.support.deployment import TOKEN
from tests.support.model import says
from tests.support.processes import wait_for

GATEWAY = "remit.gateway.v1.GatewayService"


@pytest.fixture
def channel(server):
    with grpc.insecure_channel(server.grpc) as made:
        yield made


def run_by_reflection(channel, token, **fields):
    pool = DescriptorPool(ProtoReflectionDescriptorDatabase(channel))
    method = pool.FindServiceByName(GATEWAY).methods_by_name["Run"]
    request, response = map(GetMessageClass, (method.input_type, method.output_type))
    run = channel.unary_stream(f"/{GATEWAY}/Run", request.SerializeToString, response.FromString)
    responses = run(request(**fields), metadata=[("authorization", f"Bearer {token}")])
    return [response.update for response in responses]


def test_a_client_with_no_stubs_can_run_a_turn(channel, model):
    script = model.script(says("Hello", " there"))

    updates = run_by_reflection(channel, TOKEN, text=script.task)

    assert updates[0].accepted.conversation == updates[-1].result.conversation
    assert "".join(update.delta.text for update in updates) == "Hello there"
    assert updates[-1].result.text == "Hello there"


def test_a_wrong_token_runs_nothing(channel, model):
    script = model.script(says("Hello"))

    with pytest.raises(grpc.RpcError) as caught:
        run_by_reflection(channel, "wrong", text=script.task)

    assert caught.value.code() == grpc.StatusCode.UNAUTHENTICATED
    assert script.requests == []


def test_only_the_public_services_are_served(channel):
    services = set(ProtoReflectionDescriptorDatabase(channel).get_services())
    get_secret = channel.unary_unary("/remit.vault.v1.VaultService/GetSecret")

    with pytest.raises(grpc.RpcError) as caught:
        get_secret(b"", metadata=[("authorization", f"Bearer {TOKEN}")])

    assert caught.value.code() == grpc.StatusCode.UNIMPLEMENTED
    assert {GATEWAY, "grpc.health.v1.Health"} <= services


def test_health_follows_the_services(deployments):
    cluster, statuses = deployments("cluster"), health_pb2.HealthCheckResponse
    with grpc.insecure_channel(cluster.grpc) as channel:
        check = health_pb2_grpc.HealthStub(channel).Check
        wait_for(lambda: check(health_pb2.HealthCheckRequest()).status == statuses.SERVING)

        cluster.kill("parser")

        wait_for(lambda: check(health_pb2.HealthCheckRequest()).status == statuses.NOT_SERVING)
    assert "remit serve parser" in cluster.command("doctor", status=1).stdout
