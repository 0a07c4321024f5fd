"""Merge queues. Only GraphQL can read an entry or remove one."""

from bot.core.errors import Outage, Rejected
from bot.core.markdown import clip, plain
from bot.forge.github.connection import Json
from bot.forge.github.session import Session
from bot.forge.records import QueueState

_STATE = """
query($owner: String!, $name: String!, $number: Int!) {
  repository(owner: $owner, name: $name) {
    pullRequest(number: $number) {
      id merged isInMergeQueue
      timelineItems(last: 1, itemTypes: [REMOVED_FROM_MERGE_QUEUE_EVENT]) {
        nodes { ... on RemovedFromMergeQueueEvent { id reason } }
      }
    }
  }
}"""
_ENQUEUE = """
mutation($id: ID!, $head: GitObjectID!) {
  enqueuePullRequest(input: {pullRequestId: $id, expectedHeadOid: $head}) { clientMutationId }
}"""
_DEQUEUE = "mutation($id: ID!) { dequeuePullRequest(input: {id: $id}) { clientMutationId } }"


class MergeQueueArea(Session):
    def queue_state(self, number: int) -> QueueState:
        where = {"owner": self._owner, "name": self._name.partition("/")[2], "number": number}
        pull = self._graphql(f"read the merge queue for #{number}", _STATE, where)["repository"][
            "pullRequest"
        ]
        (removal,) = pull["timelineItems"]["nodes"] or [{}]
        reason = (removal.get("reason") or "").lower()
        return QueueState(
            number, pull["id"], pull["isInMergeQueue"], pull["merged"], removal.get("id", ""), reason
        )

    def enqueue(self, state: QueueState, sha: str) -> None:
        with self._gate(action := f"add #{state.number} at {sha[:7]} to the merge queue"):
            self._graphql(action, _ENQUEUE, {"id": state.node, "head": sha})

    def dequeue(self, state: QueueState) -> None:
        with self._gate(action := f"remove #{state.number} from the merge queue"):
            self._graphql(action, _DEQUEUE, {"id": state.node})

    def _graphql(self, action: str, query: str, variables: Json, ignored: str = "") -> Json:
        """Sends a query or mutation. Its failures come with the status 200; one type may be `ignored`."""
        answer = self._api.send("POST", self._api.graphql_url, query=query, variables=variables)
        for error in answer.get("errors") or ():
            if error.get("type") == ignored and len(error.get("path", ())) > 1:  # of an inner field
                continue
            said = f"GitHub would not {action}: {plain(clip(error.get('message', ''), 400)).rstrip('.')}."
            if error.get("type") in {"RATE_LIMITED", "SERVICE_UNAVAILABLE"} or "went wrong" in said:
                raise Outage(said, 60)
            raise Rejected(said, 403 if error.get("type") == "FORBIDDEN" else 422)
        data: Json = answer["data"]
        return data
