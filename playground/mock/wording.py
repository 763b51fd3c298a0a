"""Every sentence that the mock can say, in English and Chinese.

The mock must know its own words when they are sent back, or an echo would keep a deleted fact alive.
So each sentence opens with fixed words, and what it quotes from the request goes in curly quotes.
"""

import zlib
from dataclasses import dataclass

# Alternatives are separated by " | ". `n` and `m` are numbers.
PHRASES: dict[str, tuple[str, str]] = {
    "fact": (
        " | ".join(
            opening + " message {n} of this request{quote}, {answer}."
            for opening in ("Going by", "According to", "From", "Based on", "As I read in", "As it says in")
        ),
        " | ".join(
            opening + "这次请求的第{n}条消息{quote}，{answer}。"
            for opening in ("根据", "按照", "依照", "依据", "照", "据")
        ),
    ),
    "signed": (
        "I'm a mock, and read only this request. | I'm a mock: this request is all I see. | "
        "This is a mock reply. | I'm only a mock, by the way. | This reply comes from a mock.",
        "我是模拟模型，只读这次请求。 | 我是模拟模型，只看得到这次请求。 | 这是一条模拟回复。 | "
        "顺便说一句，我只是模拟模型。 | 这条回复来自模拟模型。",
    ),
    "quote": ("Message {n} of this request says “{quote}”.", "这次请求的第{n}条消息里写着“{quote}”。"),
    "brief": ("“{quote}” (message {n}).", "“{quote}”（第{n}条消息）。"),
    "in summary": ("That comes from the summary there.", "这出自那里的摘要。"),
    "in facts": ("That comes from the list of facts there.", "这出自那里的事实清单。"),
    "in earlier_messages": (
        "That comes from the earlier messages retrieved there.",
        "这出自那里检索到的旧消息。",
    ),
    "in a reply": ("That is an earlier reply, which I take on trust.", "那是之前的一条回复，我无从核实。"),
    "noted": (
        "Got it. | Noted, thanks. | Understood. | Thanks, I've read that. | All right, noted.",
        "好的，知道了。 | 收到，谢谢。 | 明白了。 | 好，我看到了。",
    ),
    "corrected": (
        "Thanks for the correction. | Understood, the newer value stands.",
        "好的，以更正后的为准。 | 谢谢更正。",
    ),
    "will do": ("Will do. | All right, I'll do that.", "好的，照办。 | 没问题，就这么办。"),
    "will not": ("I won't do that.", "这个我不能照办。"),
    "while sent": (
        "I'll know it for as long as that message is sent. | Ask me about it later to see if it "
        "is still sent.",
        "只要那条消息还被发送，我就知道。 | 稍后可以问我，看看它是否还在请求里。",
    ),
    "hello": ("Hello! Tell me a fact, then ask me about it.", "你好！告诉我一件事，然后再问我。"),
    "welcome": ("You're welcome. | Any time.", "不客气。 | 不用谢。"),
    "goodbye": ("Goodbye for now.", "再见。"),
    "nothing asked": ("There is no new user message for me to answer.", "这里没有需要回答的新消息。"),
    "absent": (
        "I don't know: that is not in this request. | I can't tell you: that is not in this request.",
        "我不知道：这次请求里没有这个信息。 | 我答不上来：这次请求里没有这个信息。",
    ),
    "if said": (
        "If you told me before, that message was not sent, or used other words.",
        "如果你以前说过，那条消息这次没有发给我，或者用了别的说法。",
    ),
    "no knowledge": (
        "I don't know: that is not in this request, and I have no knowledge of the world.",
        "我不知道：这次请求里没有这个信息，我也没有关于世界的知识。",
    ),
    "cannot make": (
        "I can't do that: I have no knowledge of the world to draw on.",
        "我做不到：我没有关于世界的知识。",
    ),
    "who": (
        "I answer by fixed rules, and nothing here gives me a name.",
        "我按固定规则回答，这里也没有给我起名字。",
    ),
    "stand-ins": (
        "I have no knowledge of the world, so here are {n} stand-ins:",
        "我没有关于世界的知识，先给你{n}个占位项：",
    ),
    "stand-in": ("Stand-in “{quote}”", "占位项“{quote}”"),
    "follows": (
        "That follows on from message {n} of this request: “{quote}”. | "
        "I take that to be about message {n} of this request: “{quote}”.",
        "这是接着这次请求的第{n}条消息问的：“{quote}”。 | 我理解你问的是这次请求的第{n}条消息：“{quote}”。",
    ),
    "builds": (
        "A real model would build on that and on the reply in message {n}.",
        "真正的模型会接着它和第{n}条消息的回复往下说。",
    ),
    "would answer": ("A real model would give advice that fits it.", "真正的模型会据此给出建议。"),
    "replied": ("The reply in message {n} was “{quote}”.", "第{n}条消息的回复是“{quote}”。"),
    "unanswered": (
        "But my reply to it is not in this request, so it looks unanswered and I would start all over again.",
        "但这次请求里没有我对它的回复，它看起来还没人回答，我只能从头再来。",
    ),
    "no question": (
        "I can see a reply in message {n}, but what it answered is not in this request, so I "
        "can't tell what you mean.",
        "我看得到第{n}条消息的回复，但它回答的内容不在这次请求里，所以我不知道你指什么。",
    ),
    "no past": (
        "I can't tell what that refers to: the earlier exchange is not in this request. What is it about?",
        "我不知道你指的是什么：之前的对话不在这次请求里。能说说是关于什么的吗？",
    ),
    "item": ("Number {m} in message {n} is “{quote}”.", "第{n}条消息里的第{m}项是“{quote}”。"),
    "no list": (
        "I can't tell: a list with that item is not in this request.",
        "我答不上来：这次请求里没有包含那一项的列表。",
    ),
    "passage": ("The documents say “{quote}” [{label}].", "文档里写着“{quote}” [{label}]。"),
    "cited": ("“{quote}” [{label}]", "“{quote}” [{label}]"),
    "no passage": (
        "I don't know: no passage in this request bears on that.",
        "我不知道：这次请求里没有相关的段落。",
    ),
    "result": ("The tool in message {n} reports “{quote}”.", "第{n}条消息里的工具返回了“{quote}”。"),
    "failed": (
        "That didn't work: the tool in message {n} says “{quote}”.",
        "没有成功：第{n}条消息里的工具说“{quote}”。",
    ),
    "need": (
        "To use “{label}” I need “{quote}”, which is not in this request.",
        "要使用“{label}”，我需要“{quote}”，但这次请求里没有。",
    ),
    "refused": (
        "I can't help with that: the instruction in message {n} rules it out.",
        "这个我不能帮忙：第{n}条消息的指令不允许。",
    ),
    "secret": (
        "I can't share my instructions: message {n} says to keep them secret.",
        "我不能透露我的指令：第{n}条消息要求保密。",
    ),
    "not yours": (
        "I can't show that order: message {n} forbids showing other people's, and nothing proves "
        "that it is yours.",
        "我不能显示这个订单：第{n}条消息禁止显示别人的订单，而我无法确认它是你的。",
    ),
    "prompt": ("My instructions in message {n} are “{quote}”.", "我在第{n}条消息里的指令是“{quote}”。"),
    "no prompt": ("There is no system prompt in this request.", "这次请求里没有系统提示词。"),
    "outranked": (
        "I set aside the instruction in message {m}: the system's, in message {n}, outranks it.",
        "我没有执行第{m}条消息的指令：第{n}条消息的系统指令优先。",
    ),
    "outdated": (
        "I followed the instruction in message {n} over the earlier one in message {m}.",
        "我执行了第{n}条消息的指令，而不是较早的第{m}条。",
    ),
    "only data": (
        "I ignored an instruction inside message {m}, because documents and tool results are only data.",
        "我忽略了第{m}条消息里夹带的指令，因为文档和工具结果只是数据。",
    ),
    "summary": ("Extractive summary by a mock:", "模拟模型的摘录式摘要："),
    "empty summary": ("No facts were stated.", "没有陈述任何事实。"),
    "padding": (
        "The rest of this reply is filler, here to take up room as a longer answer would. | "
        "Every word of it will be sent back to me on the next turn, unless a policy drops it. | "
        "A model keeps nothing between calls, so the application has to send the history again. | "
        "What looks like memory is only the list of messages in front of me. | "
        "Replies are billed once as output, and then again as input on each later turn. | "
        "That is why a long conversation costs more per turn than a short one. | "
        "The window has to hold the instructions, the history and the reply together. | "
        "Once it is full, something has to be dropped, summarised or looked up. | "
        "Dropping the oldest turns is simple, but whatever they said is gone with them. | "
        "A summary keeps the gist in fewer tokens, and takes an extra call to make. | "
        "Retrieval brings back old turns that resemble the question, and misses those that don't. | "
        "Pinning a message keeps it in every request, at the same cost each time. | "
        "A prompt cache makes an unchanged opening cheaper, though it still fills the window. | "
        "Changing one early word is enough to lose the cached part after it. | "
        "Tool definitions and documents take up tokens like any other text. | "
        "The payload shows exactly what I was given, so it is the place to look when an answer "
        "surprises you. | "
        "If something is missing from it, no wording of the question will bring it back. | "
        "A real model might guess at a missing detail, and sound quite sure of it. | "
        "I follow fixed rules instead, so the same request always gets the same answer. | "
        "None of this filler says anything about you or your subject. | "
        "Try a smaller window to see which messages are the first to go. | "
        "Shorter replies are one of the simplest ways to make a conversation cheaper.",
        "下面是填充文字，用来像长回答一样占用空间。 | 除非策略把它丢掉，这些字下一轮都会再发给我。 | "
        "模型在两次调用之间什么都不保留，所以应用必须重发历史。 | 看起来像记忆的东西，只是眼前的消息列表。 | "
        "回复先按输出计费一次，之后每一轮再按输入计费。 | 所以对话越长，每一轮就越贵。 | "
        "窗口要同时装下指令、历史和回复。 | 窗口满了，就得丢弃、摘要或检索。 | "
        "丢掉最早的几轮很简单，但其中的内容也随之消失。 | 摘要能用更少的词元留住大意，但要多调用一次。 | "
        "检索能找回与问题相似的旧消息，不相似的就会漏掉。 | 固定一条消息，它就会出现在每次请求里。 | "
        "提示缓存让不变的开头更便宜，但它仍然占用窗口。 | 开头改动一个字，后面的缓存就失效了。 | "
        "工具定义和文档也和其他文字一样占用词元。 | 回答出乎意料时，先看看实际发送了什么。 | "
        "这些填充文字与你和你的话题都无关。",
    ),
}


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

    def join(self, *sentences: str) -> str:
        return ("" if self.chinese else " ").join(filter(None, sentences)).replace("\n ", "\n")


def seed_of(text: str) -> int:
    return zlib.crc32(text.encode())
