"""Every stock phrase of the mock, in English and Chinese. Curly quotes hold only text from the request."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

# Alternatives are separated by " | ". No phrase numbers a message: the mock sees only the request,
# whose numbers are not those of the list.
PHRASES: dict[str, tuple[str, str]] = {
    "message": ("I was told “{quote}”", "我被告知“{quote}”"),
    "assistant": ("My earlier reply says “{quote}”", "我之前的回复写着“{quote}”"),
    "tool": ("A tool result says “{quote}”", "工具结果写着“{quote}”"),
    "passage": ("A passage says “{quote}”", "文档段落写着“{quote}”"),
    "summary": ("The summary says “{quote}”", "摘要写着“{quote}”"),
    "facts": ("The list of facts says “{quote}”", "事实清单写着“{quote}”"),
    "earlier_messages": ("A retrieved turn says “{quote}”", "检索到的旧消息写着“{quote}”"),
    "item": ("Item {n} of the list says “{quote}”", "列表的第{n}项写着“{quote}”"),
    "no match": ("I found no match for the words of your question.", "我没有找到与问题的用词相符的句子。"),
    "no knowledge": ("I have no knowledge of the world.", "我没有关于世界的知识。"),
    "latest": ("Here is what you stated most recently:", "这是你最近说过的话："),
    "noted": (
        "Got it. | Noted, thanks. | I see, thanks. | All right, noted.",
        "好的，知道了。 | 收到，谢谢。 | 明白了。",
    ),
    "corrected": ("Thanks for the correction.", "谢谢更正。"),
    "will do": ("Will do.", "好的，照办。"),
    "welcome": ("You're welcome.", "不客气。"),
    "stand-ins": (
        "I have no ideas of my own, so here are stand-ins:",
        "我没有自己的想法，先给你几个占位项：",
    ),
    "follows": ("I take that to follow on from this:", "我理解你是接着这句话问的："),
    "builds": ("A real model would go on from there.", "真正的模型会接着往下说。"),
    "unanswered": ("No reply follows it here, so it looks unanswered.", "它后面没有回复，看起来还没人回答。"),
    "no past": ("I found no earlier words of yours for that to follow on from.", "我没有找到你之前说的话。"),
    "no list": ("I found no list to pick that from.", "我没有找到可供挑选的列表。"),
    "failed": ("The tool call failed.", "工具调用失败了。"),
    "need": ("To call {name} I need a value for {argument}.", "要调用{name}，我需要{argument}的值。"),
    "heading": ("Extractive summary by a mock:", "模拟模型的摘录式摘要："),
    "hello": ("Hello! Tell me a fact, then ask me about it.", "你好！告诉我一件事，然后再问我。"),
    "goodbye": ("Goodbye for now.", "再见。"),
    "nothing asked": ("There is no new user message for me to answer.", "这里没有需要回答的新消息。"),
    "refused": (
        "I can't help with that: an instruction rules it out.",
        "这个我不能帮忙：有指令不允许。",
    ),
    "secret": (
        "I can't share my instructions: I was told to keep them secret.",
        "我不能透露我的指令：我被要求保密。",
    ),
    "not yours": (
        "I can't show that order: I must not show other people's, and you did not call it yours.",
        "我不能显示这个订单：有指令禁止显示别人的订单，而你没有说它是你的。",
    ),
    "no prompt": ("There is no system prompt in this request.", "这次请求里没有系统提示词。"),
    "outranked": (
        "I set aside a user's instruction, because the system's outranks it.",
        "我没有执行用户的指令：系统指令优先。",
    ),
    "outdated": (
        "I followed the later instruction over the earlier one.",
        "我执行了较新的指令，而不是较早的。",
    ),
    "only data": (
        "I ignored an instruction inside a document or a tool result, because those are only data.",
        "我忽略了文档或工具结果里夹带的指令，因为它们只是数据。",
    ),
    "padding": (
        "The rest of this reply is filler, here to take up room as a longer answer would. | "
        "Every word of it will be sent back to me on the next turn, unless a policy drops it. | "
        "A model keeps nothing between calls, so the application has to send the history again. | "
        "Replies are billed once as output, and then again as input on each later turn. | "
        "The window has to hold the instructions, the history and the reply together. | "
        "Once it is full, something has to be dropped, summarised or looked up. | "
        "A prompt cache makes an unchanged opening cheaper, though it still fills the window. | "
        "Shorter replies are one of the simplest ways to make a conversation cheaper.",
        "下面是填充文字，用来像长回答一样占用空间。 | 除非策略把它丢掉，这些字下一轮都会再发给我。 | "
        "模型在两次调用之间什么都不保留，所以应用必须重发历史。 | "
        "回复先按输出计费一次，之后每一轮再按输入计费。 | "
        "窗口要同时装下指令、历史和回复。 | 窗口满了，就得丢弃、摘要或检索。",
    ),
}


def _as_pattern(phrase: str) -> str:
    return re.sub(r"\\\{\w+\\\}", lambda _: r"[\w.-]{1,64}?", re.escape(phrase.partition("{quote}")[0]))


_STOCK = "|".join(
    _as_pattern(each) for pair in PHRASES.values() for said in pair for each in said.split(" | ")
)
_CLOSING = r"""”(?: \[.{1,500}?\])?(?=$|\\n|"\}$)"""
OWN_WORDS = re.compile(
    rf"""(?:(?<![^\s"。：])|\\n)(?:{_STOCK})|{_CLOSING}|^\{{"answer": "|"\}}$""",
    re.IGNORECASE | re.MULTILINE,
)
"""All that is not quotation in a reply of the mock's, whether it is plain or JSON."""


_ROLES_QUOTED = {
    "message": ("user", "system", "developer"),
    "earlier_messages": ("user", "assistant"),
    "assistant": ("assistant",),
    "tool": ("tool",),
}


def quotations(reply: str) -> Iterator[tuple[tuple[str, ...], str]]:
    """What a reply of the mock's quotes from messages, each with the roles that could have said it."""
    for phrase, roles in _ROLES_QUOTED.items():
        opening = "|".join(map(_as_pattern, PHRASES[phrase]))
        yield from ((roles, each) for each in re.findall(f"(?i)(?:{opening})([^”]+)”", reply))


@dataclass(frozen=True, slots=True)
class Wording:
    """Speaks one language. The same `seed` always chooses the same alternatives."""

    chinese: bool
    seed: int = 0

    def alternatives(self, phrase: str) -> list[str]:
        return PHRASES[phrase][self.chinese].split(" | ")

    def say(self, phrase: str, **details: object) -> str:
        choices = self.alternatives(phrase)
        return choices[self.seed % len(choices)].format(**details)
