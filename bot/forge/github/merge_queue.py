"""Merge queues. Only GraphQL can read an entry or remove one."""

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
        found = self._graphql(f"read the merge queue for #{number}", _STATE, self._where | {"number": number})
        pull = found["repository"]["pullRequest"]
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
