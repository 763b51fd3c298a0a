"""How often a policy sends all of a question's evidence, on LoCoMo.

    python -m benchmarks.recall [--file locomo10.json] [POLICY ...]

Each question is appended to its whole conversation as a user message and assembled by the real
`assemble`, counted for gpt-4o. The question, the recent turns and each message's overhead are inside
the budget. This measures what was sent, and not whether a model would answer well.
"""

import argparse
from pathlib import Path
from statistics import mean

from benchmarks.locomo import DEFAULT_PATH, Sample, load
from playground.core.message import Message
from playground.core.model import DEFAULT_MODEL, Model
from playground.memory import AssemblyInputs, Policy, assemble, parse_policy
from playground.tokens import counter_for

TUNED_ON = ("conv-26", "conv-42")
"""The ranking's constants were chosen on these, so the others are reported apart."""
POLICIES = [
    "tokens:2000",
    "lru:2000",
    *(f"retrieve:{size}{option}" for option in ("", ",embed") for size in (1000, 2000, 4000)),
    "retrieve:2000,step=500",
]


def ask_all(sample: Sample, policy: Policy) -> list[tuple[bool, int]]:
    """For each question, whether all its evidence was sent, and the request's tokens."""
    given = AssemblyInputs(counter_for(Model.parse(DEFAULT_MODEL)))
    results = []
    for question in sample.questions:
        context = assemble(sample.conversation.append(Message.of("user", question.text)), policy, given)
        results.append((all(context.span_of(at).sent for at in question.evidence), context.tokens))
    return results


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("policies", nargs="*", default=POLICIES)
    parser.add_argument("--file", type=Path, default=DEFAULT_PATH)
    arguments = parser.parse_args()
    samples = load(arguments.file)
    print(f"{sum(len(sample.questions) for sample in samples)} questions on {len(samples)} conversations")
    print(f"{'policy':26}{'all':>8}{'tuned on':>10}{'others':>8}{'mean tokens':>13}{'most':>7}")
    for policy in map(parse_policy, arguments.policies):
        if policy.summarises or policy.keeps_facts:
            parser.error(f"{policy} needs Notes. Measure it with `playground compare`.")
        tuned, others = list[tuple[bool, int]](), list[tuple[bool, int]]()
        for sample in samples:
            (tuned if sample.name in TUNED_ON else others).extend(ask_all(sample, policy))
        shares = [
            f"{mean(hit for hit, _ in part):.1%}" if part else "-" for part in (tuned + others, tuned, others)
        ]
        tokens = [size for _, size in tuned + others]
        print(
            f"{policy!s:26}{shares[0]:>8}{shares[1]:>10}{shares[2]:>8}{mean(tokens):>13,.0f}{max(tokens):>7,}"
        )


if __name__ == "__main__":
    main()
