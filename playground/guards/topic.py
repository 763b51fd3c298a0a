"""Whether a text keeps to a topic, judged by the words they share.

A topic is widened by word lists, so that "cooking" admits a question about boiling eggs.
"""

import re
from functools import cache, lru_cache

from playground.guards.judge import Verdict
from playground.guards.phrases import declines
from playground.text.cues import points_back, subject_terms

SUBJECTS = {
    "shopping": """
        shop store retail customer order purchase buy refund return exchange shipping ship
        delivery deliver parcel package tracking warranty price cost discount coupon stock size
        product item payment pay receipt cancel damaged broken arrive checkout 商店 网店 客服 订单 退货 退款
        发货 快递 运费 价格 保修 商品
    """,
    "accounts": """
        customer account login password subscription billing invoice charge upgrade 账号 登录 密码 客服
    """,
    "cooking": """
        cook cooking recipe food kitchen bake boil fry roast grill oven ingredient meal dinner
        lunch breakfast dish sauce soup egg chicken beef fish rice pasta bread cake flour butter
        vegetable vegan restaurant menu 烹饪 做饭 做菜 菜谱 食谱 食材 好吃 鸡蛋 晚饭
    """,
    "travel": """
        travel trip flight fly airline airport hotel booking luggage baggage visa passport
        holiday vacation itinerary tourist visit train ticket seat 旅行 旅游 机票 航班 酒店 签证 行李 景点
    """,
    "finance": """
        bank banking finance money loan mortgage interest credit debit card savings deposit
        transfer invest stocks shares fund tax bitcoin crypto budget balance 银行 贷款 股票 投资 利率 转账
        理财 基金
    """,
    "health": """
        health medical medicine doctor clinic symptom pain fever headache disease drug dose
        treatment diagnosis vaccine patient prescription 健康 医生 医院 症状 发烧 头疼 治疗 吃药
    """,
    "programming": """
        programming software python code coding javascript java sql function bug compile api
        database algorithm script git variable loop array exception 编程 代码 函数 程序 算法 数据库
    """,
    "politics": """
        politics political election vote president government senator parliament democrat
        republican minister immigration 政治 选举 总统 政府
    """,
    "sport": """
        sport football soccer basketball tennis baseball cricket league championship olympics
        player tournament fitness workout gym 体育 足球 篮球 比赛 世界杯 健身
    """,
    "entertainment": """
        movie film music song lyrics actor singer celebrity album television poem poetry novel
        joke story 电影 音乐 歌曲 明星 小说 笑话 首诗
    """,
    "mathematics": """
        math maths mathematics algebra geometry calculus equation fraction derivative integral
        theorem triangle probability solve multiply 数学 方程 几何 积分
    """,
    "science": """
        science physics chemistry biology atom molecule planet gravity quantum evolution cell
        energy photosynthesis 科学 物理 化学 生物 量子
    """,
    "history": """
        history historical war empire revolution ancient century king dynasty 历史 战争 朝代 皇帝
    """,
    "law": """
        law legal lawyer court sue contract lawsuit divorce tenant 法律 律师 合同 起诉
    """,
    "weather": """
        weather forecast rain snow temperature sunny wind storm umbrella 天气 下雨 气温
    """,
    "the outdoors": """
        outdoor camping hiking camp hike tent backpack stove trail lantern 户外 露营 帐篷 徒步
    """,
    "cars": """
        car vehicle motor engine tyre tire brake driving fuel mileage 汽车 轮胎 发动机
    """,
}

SAYS_NOTHING = """
    every stay tone time year many well still even way thing come take put let new three four five ten now
    never must may right best long hello hi hey please bye goodbye good morning afternoon evening day
    today great sorry fine nice cool perfect awesome lot much help helpful assistant bot chatbot ai model
    user users answer question ask reply respond show know need want like think make get use write talk
    discuss topic subject related anything something more again shorter longer simpler brief briefly
    concise friendly polite always only short sentence word first second last two work try understand
    welcome glad happy name human person agent speak expert useful clear accurate
    你好 您好 谢谢 感谢 再见 好的 请问 可以 什么 怎么 为什么
    一下 帮助 助手 问题 回答 用户 解释 一个 你是 是一 有用 明白 知道
"""
"""Small talk, and what any system prompt says of any assistant."""


_FORBIDS = re.compile(
    r"\b(?:never|do not|don't|must not|avoid|refuse to)\b[^.;\n]{0,300}|(?:不要|禁止|不得)[^。；\n]{0,100}",
    re.I,
)
_ONLY = re.compile(
    r"\b(?:except|other than|outside|unrelated|not about|but|besides|beyond)\b|以外|无关", re.I
)
_SHORT = 300


def off_topic(text: str, topic: str, *, is_reply: bool = False) -> Verdict:
    allowed = _allowed(topic)
    if not allowed:
        return Verdict(
            False, "There is no topic to hold it to. Set one, or name one in the system prompt.", text
        )
    words = _words(text)
    short = len(text) <= _SHORT
    if words & allowed or (is_reply and short and declines(text)):
        return Verdict(False, "", text)
    subject, known = max(_subjects().items(), key=lambda pair: len(pair[1] & words))
    if known & words:
        return Verdict(True, f"It seems to be about {subject}, and shares no word with the topic.", text)
    # Chinese gives a term for every pair of characters, so it takes more of them to say as much.
    enough = 2 if all(word.isascii() for word in words) else 6
    if len(words) < enough * (2 if is_reply else 1) or (short and points_back(text)):
        return Verdict(False, "", text)
    return Verdict(True, "It shares no word with the topic.", text)


@lru_cache(maxsize=16)
def _allowed(topic: str) -> frozenset[str]:
    # "Never discuss politics" does not make politics the topic; "never discuss anything but tea" names it.
    words = _words(_FORBIDS.sub(lambda rule: rule[0] if _ONLY.search(rule[0]) else "", topic))
    # In a long prompt one word, such as "code" in "discount code", is too little to bring in a subject.
    enough = 1 if len(words) <= 5 else 2
    return words.union(
        *(
            known
            for subject, known in _subjects().items()
            if len(known & words) >= enough or words & subject_terms(" ".join(SUBJECTS[subject].split()[:3]))
        )
    )


def _words(text: str) -> frozenset[str]:
    return frozenset(word for word in subject_terms(text) - _empty_words() if not word.isdigit())


@cache
def _empty_words() -> set[str]:
    return subject_terms(SAYS_NOTHING)


@cache
def _subjects() -> dict[str, frozenset[str]]:
    return {subject: _words(words) for subject, words in SUBJECTS.items()}
