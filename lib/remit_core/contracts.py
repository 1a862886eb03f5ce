"""The services' contracts, as protocols. `make proto` writes this file from proto/."""

from collections.abc import AsyncGenerator, AsyncIterator
from typing import Protocol

from remit_core.binding import contract
from remit_core.pb import (
    agent_pb2,
    approvals_pb2,
    branches_pb2,
    conversations_pb2,
    dispatch_pb2,
    files_pb2,
    gateway_pb2,
    host_pb2,
    modules_pb2,
    parser_pb2,
    policy_pb2,
    presence_pb2,
    recorder_pb2,
    router_pb2,
    routes_pb2,
    secrets_pb2,
    tools_pb2,
    vault_pb2,
)


@contract(agent_pb2.DESCRIPTOR)
class Agent(Protocol):
    async def send(self, request: agent_pb2.SendRequest, /) -> agent_pb2.SendResponse: ...
    async def resume(self, request: agent_pb2.ResumeRequest, /) -> agent_pb2.ResumeResponse: ...
    async def abort(self, request: agent_pb2.AbortRequest, /) -> agent_pb2.AbortResponse: ...


@contract(approvals_pb2.DESCRIPTOR)
class Approvals(Protocol):
    async def list_approvals(
        self, request: approvals_pb2.ListApprovalsRequest, /
    ) -> approvals_pb2.ListApprovalsResponse: ...
    async def answer_approval(
        self, request: approvals_pb2.AnswerApprovalRequest, /
    ) -> approvals_pb2.AnswerApprovalResponse: ...


@contract(branches_pb2.DESCRIPTOR)
class Branches(Protocol):
    async def list_branches(
        self, request: branches_pb2.ListBranchesRequest, /
    ) -> branches_pb2.ListBranchesResponse: ...
    async def change_branch(
        self, request: branches_pb2.ChangeBranchRequest, /
    ) -> branches_pb2.ChangeBranchResponse: ...


@contract(conversations_pb2.DESCRIPTOR)
class Conversations(Protocol):
    async def list_agents(
        self, request: conversations_pb2.ListAgentsRequest, /
    ) -> conversations_pb2.ListAgentsResponse: ...
    async def get_status(
        self, request: conversations_pb2.GetStatusRequest, /
    ) -> conversations_pb2.GetStatusResponse: ...
    async def read_context(
        self, request: conversations_pb2.ReadContextRequest, /
    ) -> conversations_pb2.ReadContextResponse: ...
    async def set_preferences(
        self, request: conversations_pb2.SetPreferencesRequest, /
    ) -> conversations_pb2.SetPreferencesResponse: ...
    async def compact(
        self, request: conversations_pb2.CompactRequest, /
    ) -> conversations_pb2.CompactResponse: ...


@contract(dispatch_pb2.DESCRIPTOR)
class Dispatch(Protocol):
    async def list_tools(
        self, request: dispatch_pb2.ListToolsRequest, /
    ) -> dispatch_pb2.ListToolsResponse: ...
    async def run_calls(
        self, request: dispatch_pb2.RunCallsRequest, /
    ) -> dispatch_pb2.RunCallsResponse: ...


@contract(files_pb2.DESCRIPTOR)
class Files(Protocol):
    async def list_changes(
        self, request: files_pb2.ListChangesRequest, /
    ) -> files_pb2.ListChangesResponse: ...
    async def restore_files(
        self, request: files_pb2.RestoreFilesRequest, /
    ) -> files_pb2.RestoreFilesResponse: ...


@contract(gateway_pb2.DESCRIPTOR)
class Gateway(Protocol):
    def run(
        self, request: gateway_pb2.RunRequest, /
    ) -> AsyncGenerator[gateway_pb2.RunResponse]: ...
    def resume(
        self, request: gateway_pb2.ResumeRequest, /
    ) -> AsyncGenerator[gateway_pb2.ResumeResponse]: ...
    async def abort(self, request: gateway_pb2.AbortRequest, /) -> gateway_pb2.AbortResponse: ...
    async def diagnose(
        self, request: gateway_pb2.DiagnoseRequest, /
    ) -> gateway_pb2.DiagnoseResponse: ...


@contract(host_pb2.DESCRIPTOR)
class Host(Protocol):
    async def quiesce(self, request: host_pb2.QuiesceRequest, /) -> host_pb2.QuiesceResponse: ...
    async def get_host_status(
        self, request: host_pb2.GetHostStatusRequest, /
    ) -> host_pb2.GetHostStatusResponse: ...
    async def maintain(self, request: host_pb2.MaintainRequest, /) -> host_pb2.MaintainResponse: ...
    async def resume_host(
        self, request: host_pb2.ResumeHostRequest, /
    ) -> host_pb2.ResumeHostResponse: ...


@contract(modules_pb2.DESCRIPTOR)
class Modules(Protocol):
    def attach(
        self, request: AsyncIterator[modules_pb2.AttachRequest], /
    ) -> AsyncGenerator[modules_pb2.AttachResponse]: ...
    async def list_modules(
        self, request: modules_pb2.ListModulesRequest, /
    ) -> modules_pb2.ListModulesResponse: ...
    async def save_state(
        self, request: modules_pb2.SaveStateRequest, /
    ) -> modules_pb2.SaveStateResponse: ...
    async def forget_module(
        self, request: modules_pb2.ForgetModuleRequest, /
    ) -> modules_pb2.ForgetModuleResponse: ...
    async def send_message(
        self, request: modules_pb2.SendMessageRequest, /
    ) -> modules_pb2.SendMessageResponse: ...


@contract(parser_pb2.DESCRIPTOR)
class Parser(Protocol):
    def parse(
        self, request: AsyncIterator[parser_pb2.ParseRequest], /
    ) -> AsyncGenerator[parser_pb2.ParseResponse]: ...
    async def parse_reply(
        self, request: parser_pb2.ParseReplyRequest, /
    ) -> parser_pb2.ParseReplyResponse: ...
    async def render(self, request: parser_pb2.RenderRequest, /) -> parser_pb2.RenderResponse: ...


@contract(policy_pb2.DESCRIPTOR)
class Policy(Protocol):
    async def judge(self, request: policy_pb2.JudgeRequest, /) -> policy_pb2.JudgeResponse: ...
    async def ask(self, request: policy_pb2.AskRequest, /) -> policy_pb2.AskResponse: ...
    async def withdraw(
        self, request: policy_pb2.WithdrawRequest, /
    ) -> policy_pb2.WithdrawResponse: ...


@contract(presence_pb2.DESCRIPTOR)
class Presence(Protocol):
    async def ping(self, request: presence_pb2.PingRequest, /) -> presence_pb2.PingResponse: ...


@contract(recorder_pb2.DESCRIPTOR)
class Recorder(Protocol):
    def list_conversations(
        self, request: recorder_pb2.ListConversationsRequest, /
    ) -> AsyncGenerator[recorder_pb2.ListConversationsResponse]: ...
    def read_log(
        self, request: recorder_pb2.ReadLogRequest, /
    ) -> AsyncGenerator[recorder_pb2.ReadLogResponse]: ...
    def follow_events(
        self, request: recorder_pb2.FollowEventsRequest, /
    ) -> AsyncGenerator[recorder_pb2.FollowEventsResponse]: ...
    async def find_last_event(
        self, request: recorder_pb2.FindLastEventRequest, /
    ) -> recorder_pb2.FindLastEventResponse: ...
    def list_calls(
        self, request: recorder_pb2.ListCallsRequest, /
    ) -> AsyncGenerator[recorder_pb2.ListCallsResponse]: ...
    def list_inferences(
        self, request: recorder_pb2.ListInferencesRequest, /
    ) -> AsyncGenerator[recorder_pb2.ListInferencesResponse]: ...
    async def delete_conversation(
        self, request: recorder_pb2.DeleteConversationRequest, /
    ) -> recorder_pb2.DeleteConversationResponse: ...
    async def verify(
        self, request: recorder_pb2.VerifyRequest, /
    ) -> recorder_pb2.VerifyResponse: ...


@contract(router_pb2.DESCRIPTOR)
class Router(Protocol):
    def converse(
        self, request: AsyncIterator[router_pb2.ConverseRequest], /
    ) -> AsyncGenerator[router_pb2.ConverseResponse]: ...
    async def check_model(
        self, request: router_pb2.CheckModelRequest, /
    ) -> router_pb2.CheckModelResponse: ...
    async def embed(self, request: router_pb2.EmbedRequest, /) -> router_pb2.EmbedResponse: ...


@contract(routes_pb2.DESCRIPTOR)
class Routes(Protocol):
    async def list_models(
        self, request: routes_pb2.ListModelsRequest, /
    ) -> routes_pb2.ListModelsResponse: ...
    async def list_waits(
        self, request: routes_pb2.ListWaitsRequest, /
    ) -> routes_pb2.ListWaitsResponse: ...
    async def release_waits(
        self, request: routes_pb2.ReleaseWaitsRequest, /
    ) -> routes_pb2.ReleaseWaitsResponse: ...
    async def get_usage(
        self, request: routes_pb2.GetUsageRequest, /
    ) -> routes_pb2.GetUsageResponse: ...


@contract(secrets_pb2.DESCRIPTOR)
class Secrets(Protocol):
    async def set_secret(
        self, request: secrets_pb2.SetSecretRequest, /
    ) -> secrets_pb2.SetSecretResponse: ...
    async def list_secrets(
        self, request: secrets_pb2.ListSecretsRequest, /
    ) -> secrets_pb2.ListSecretsResponse: ...
    async def delete_secret(
        self, request: secrets_pb2.DeleteSecretRequest, /
    ) -> secrets_pb2.DeleteSecretResponse: ...


@contract(tools_pb2.DESCRIPTOR)
class ToolProvider(Protocol):
    async def describe(
        self, request: tools_pb2.DescribeRequest, /
    ) -> tools_pb2.DescribeResponse: ...
    async def preview(self, request: tools_pb2.PreviewRequest, /) -> tools_pb2.PreviewResponse: ...
    async def invoke(self, request: tools_pb2.InvokeRequest, /) -> tools_pb2.InvokeResponse: ...


@contract(vault_pb2.DESCRIPTOR)
class Vault(Protocol):
    async def get_secret(
        self, request: vault_pb2.GetSecretRequest, /
    ) -> vault_pb2.GetSecretResponse: ...
    async def get_data_key(
        self, request: vault_pb2.GetDataKeyRequest, /
    ) -> vault_pb2.GetDataKeyResponse: ...
    async def erase_data_key(
        self, request: vault_pb2.EraseDataKeyRequest, /
    ) -> vault_pb2.EraseDataKeyResponse: ...
    async def mint_grants(
        self, request: vault_pb2.MintGrantsRequest, /
    ) -> vault_pb2.MintGrantsResponse: ...
    async def sign_heads(
        self, request: vault_pb2.SignHeadsRequest, /
    ) -> vault_pb2.SignHeadsResponse: ...
    async def get_public_keys(
        self, request: vault_pb2.GetPublicKeysRequest, /
    ) -> vault_pb2.GetPublicKeysResponse: ...
