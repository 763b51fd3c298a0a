"""The Agent Trajectory Interchange Format: numbered steps, of which the agent's are calls."""

from pathlib import PurePosixPath

from playground.core.message import Message, ToolResult
from playground.core.request import Tool
from playground.text.loose_json import Json, as_object, as_text, first, label, money, objects_in
from playground.transcripts.fields import read_time, text_of_blocks
from playground.transcripts.logs.builder import TranscriptBuilder
from playground.transcripts.logs.log import Log, Place, Reader
from playground.transcripts.logs.messages import read_tools, read_turn
from playground.transcripts.logs.usage import read_usage


class Atif(Reader):
    NAME = "atif"
    LABEL = "ATIF trajectory"

    def __init__(self, log: Log) -> None:
        super().__init__(log)
        self._runs: list[tuple[Json, Place]] = []
        self._parents: dict[str, str] = {}

    @staticmethod
    def recognises(record: Json) -> bool:
        return label(record, "schema_version").upper().startswith("ATIF") and bool(first(record, "steps"))

    def add(self, record: Json, place: Place) -> None:
        if self.log.is_new(self.NAME, hash(as_text(record))):
            self._runs.append((record, place))
        for number, inner in enumerate(objects_in(record.get("subagent_trajectories")), 1):
            within = place.within(f"subagent {number}")
            self._parents[str(within)] = str(place)
            self.add(inner, within)

    def finish(self) -> None:
        """A run that was summarised goes on in another file, which may have been opened before it."""
        continuations = {_beside(place, label(run, "continued_trajectory_ref")) for run, place in self._runs}
        waiting = {str(place): (run, place) for run, place in self._runs}
        builders: list[TranscriptBuilder] = []
        for key in sorted(waiting, key=lambda key: key in continuations):
            builder = TranscriptBuilder(key=key)
            while key in waiting:
                run, place = waiting.pop(key)
                self._read(run, place, builder)
                key = _beside(place, label(run, "continued_trajectory_ref"))
            builders.append(builder)
        for builder in builders:
            builder.parent = self._parents.get(builder.key, "")
        self.log.builders += builders

    def _read(self, run: Json, place: Place, builder: TranscriptBuilder) -> None:
        known = {message.digest: message for message in builder.now.messages}
        builder.compact([])
        tools: tuple[Tool, ...] = ()
        with self.log.skipping(place.within("the tool definitions")):
            tools = read_tools(first(run, "agent/tool_definitions"))
        for number, step in enumerate(objects_in(first(run, "steps")), 1):
            spot, at = place.within(f"step {number}"), read_time(first(step, "timestamp"))
            with self.log.skipping(spot):
                message = _message(step, opens=not builder.now.context)
                if label(step, "extra/context_management/boundary") == "replace":
                    builder.compact([each for each in builder.now.context[:1] if each.is_instruction])
                elif (
                    message.role == "assistant"
                    and not step.get("is_copied_context")
                    and step.get("llm_call_count") != 0
                ):
                    builder.call(
                        message,
                        at,
                        tools=tools,
                        model_name=label(step, "model_name") or label(run, "agent/model_name"),
                        usage=read_usage(first(step, "metrics"), cache_apart=False),
                        cost=money(first(step, "metrics/cost_usd")),
                        place=str(spot),
                    )
                else:
                    builder.add_or_keep(message, known, at)
                self._observe(step, message, builder, place, at)
        _state_totals(run, builder)

    def _observe(
        self, step: Json, asked: Message, builder: TranscriptBuilder, place: Place, at: float | None
    ) -> None:
        unanswered = len(asked.tool_calls)
        for result in objects_in(first(step, "observation/results")):
            for reference in objects_in(result.get("subagent_trajectory_ref")):
                self._parents[_beside(place, label(reference, "trajectory_path"))] = builder.key
            text, call_id = text_of_blocks(result.get("content")), label(result, "source_call_id")
            if call_id or (unanswered > 0 and text):
                unanswered -= 1
                builder.add(Message("tool", (ToolResult(call_id, text),)), at)
            elif text:
                builder.add(Message.of("user", text), at)


def _message(step: Json, opens: bool) -> Message:
    source = label(step, "source").lower()
    # Later system steps are the harness speaking in the user's place.
    role = "user" if source == "system" and not opens else source
    said = {
        "role": role,
        "content": text_of_blocks(first(step, "message")),
        "tool_calls": first(step, "tool_calls"),
    }
    return read_turn([said])[0]


def _state_totals(run: Json, builder: TranscriptBuilder) -> None:
    """The totals may cover subagents and earlier files, so they stand in only where no step has any."""
    totals = {key.removeprefix("total_"): value for key, value in as_object(run.get("final_metrics")).items()}
    builder.state_totals(read_usage(totals, cache_apart=False), money(totals.get("cost_usd")))


def _beside(place: Place, name: str) -> str:
    return str(PurePosixPath(place.file).parent / name) if name else ""
