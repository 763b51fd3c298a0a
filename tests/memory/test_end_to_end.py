"""Whole conversations with the mock: what was said early is still known, as corrected, at the end."""

import pytest

from playground.engine import Access, finish_turn
from tests.engine.scenes import new_chat

ENGLISH = [
    "Can you explain how CSS grid differs from flexbox?",
    "The sidebar looks cramped on small screens.",
    "How should I name these helper functions?",
    "Write a short changelog entry for the export button.",
    "The designer sent new icons this morning.",
    "Give me three ideas for the empty state.",
    "Should the table paginate or scroll?",
    "The tooltip flickers when the mouse moves fast.",
]
CHINESE = [
    "解释一下网格布局和弹性布局的区别。",
    "侧边栏在小屏幕上太挤了。",
    "这些辅助函数该怎么命名？",
    "给导出按钮写一条更新日志。",
    "设计师今天早上发来了新图标。",
    "给空状态页面想三个点子。",
    "表格应该分页还是滚动？",
    "鼠标移动快的时候提示框会闪。",
]


def last_reply(policy, turns):
    chat, access = new_chat(policy=policy), Access()
    return [finish_turn(chat, turn, access).reply for turn in turns][-1]


@pytest.mark.parametrize(
    "policy", ["summary:400", "tokens:400,facts", "retrieve:400", "lru:400", "hybrid:500"]
)
@pytest.mark.parametrize(
    ("fact", "correction", "question", "new", "old"),
    [
        ("I live in Rome.", "I moved to Milan.", "Where do I live?", "Milan", "Rome"),
        ("This project uses Vue 3.", "We switched to React.", "What does this project use?", "React", "Vue"),
        ("预算是五千元。", "不对，预算是八千元。", "预算是多少？", "八千", "五千"),
    ],
    ids=["home", "framework", "budget"],
)
def test_a_correction_is_never_lost_behind_the_old_value(policy, fact, correction, question, new, old):
    chatter = ENGLISH if fact.isascii() else CHINESE
    reply = last_reply(policy, [fact, *chatter[:2], correction, *chatter[2:], *chatter[:3], question])
    assert reply.rfind(new) > reply.rfind(old), reply


@pytest.mark.parametrize(("policy", "known"), [("tokens:300", False), ("tokens:300,facts", True)])
def test_a_number_in_any_sentence_is_a_fact_to_keep(policy, known):
    assert (
        "3391" in last_reply(policy, ["Invoice 3391 bounced.", *ENGLISH[1::3] * 7, "Which invoice bounced?"])
    ) == known


def test_asking_about_a_fact_often_does_not_evict_it():
    question = "合同什么时候到期？"
    turns = [turn for chatter in CHINESE for turn in (chatter, question)]
    assert "八月" in last_reply("lru:400", ["合同八月到期。", *turns])
