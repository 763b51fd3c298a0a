"""Turns words into concepts, so that "call me", "my name" and 我叫 all meet at `@name`.

A word in none of these lists is its own concept: an English stem, or one Chinese character.
"""

import re
from functools import lru_cache

from playground.mock.text import HAN, pattern
from playground.mock.values import SPELLED, TIME
from playground.search import terms

_MEMBERS = {
    "@database": "postgres postgresql mysql sqlite mongodb mongo redis oracle mariadb dynamodb cassandra",
    "@framework": "vue react angular svelte django flask fastapi rails laravel spring streamlit nextjs",
    "@language": "python java javascript typescript rust golang ruby kotlin swift php english chinese "
    "french german spanish portuguese japanese italian mandarin",
    "@cloud": "aws azure gcp heroku vercel",
    "@editor": "vim neovim emacs vscode intellij pycharm",
    "@colour": "red orange yellow green blue purple pink black white grey gray brown teal 红 黄 绿 蓝 紫 黑",
    "@diet": "vegan vegetarian pescatarian halal kosher keto",
    "@drink": "tea coffee juice beer wine espresso latte 茶 啡",
}
_PERSONAL = {
    "@surname": ("last name|surname|family name", "姓(?!名)"),
    "@name": (
        r"(?:first |full |given )?names?|named|(?:(?<=is )|(?<=am )|(?<='[sm] )|(?<=re ))called"
        r"|called(?= (?-i:[A-Z])|$)|(?:calls?|address|refer to) me(?! (?:back|at|on|later|when|if|tomorrow))"
        r"|go(?:es)? by|known as",
        "名字|姓名|名叫|叫做|叫|称呼",
    ),
    "@email": ("e-?mail(?: address)?", "电子邮[箱件]|邮箱"),
    "@phone": ("(?:(?:tele)?phone|mobile|cell|contact) number", "(?:电话|手机)号码?|电话"),
    "@origin": (
        r"(?:am|'m|is|are|'re|comes?|originally) from|home ?town|gr[eo]w up",
        "来自|老家|家乡|故乡",
    ),
    "@home": (
        r"(?<!go )(?<!goes )liv(?:e|es|ing)|(?:(?<=ve )|(?<=has ))lived|resid(?:e|es|ing|ence)"
        r"|based(?! on)|home(?: address)?(?! (?:page|screen|button))|address"
        rf"|(?:moved|relocated)(?: house| back)? to(?! (?:the )?(?:{TIME}|\d|room|"
        rf"(?:{'|'.join(' '.join(_MEMBERS.values()).split())})\b))",
        "居住|定居|住址|地址|住|搬家?[到去来]|(?<=[我的他她])家(?=在|$)",
    ),
    "@employer": (
        r"work(?:s|ing)? (?:at|for|in)|employ(?:er|s|ed)|workplace|job at|joined",
        "在(?=.{1,20}(?:工作|上班))|就职|任职|入职|跳槽",
    ),
    "@job": (r"work(?:s|ing)? as|job(?: title)?|occupation|profession", "职业|工作|上班|职位"),
    "@age": (rf"(?:years?|yrs?)[ -]old|aged?|turn(?:s|ed|ing)?(?= (?:\d|{SPELLED}))", "岁|年龄|年纪"),
    "@birth": ("birthday|born|date of birth|birth date", "生日|出生"),
    "@allergy": (r"allerg\w+|intoleran\w+|(?:can't|cannot) eat", "过敏|不能吃|忌口"),
    "@dislike": (r"(?:don't|do not|doesn't|not) (?:like|enjoy)|hates?|dislikes?|can't stand", "不喜欢|讨厌"),
    "@like": (
        r"(?<!'d )(?<!would )(?:likes?(?!$)|loves?)|enjoys?|prefer\w*|favou?rite|fan of|hobb(?:y|ies)",
        "喜欢|喜爱|最爱|爱好|偏好|爱",
    ),
}
_BEINGS = {
    "@dog": ("dogs?|pupp(?:y|ies)", "小?狗狗?"),
    "@cat": ("cats?|kittens?", "小?猫[咪猫]?"),
    "@pet": ("pets?", "宠物"),
    "@mother": ("mother|mum|mom", "妈妈?|母亲"),
    "@father": ("father|dad", "爸爸?|父亲"),
    "@sister": ("sisters?", "(?!)"),
    "@brother": ("brothers?", "(?!)"),
    "@wife": ("wife", "妻子|老婆|太太"),
    "@husband": ("husband", "丈夫|老公"),
    "@partner": ("partner|spouse|girlfriend|boyfriend", "[男女]朋友|伴侣"),
    "@son": ("sons?", "儿子"),
    "@daughter": ("daughters?", "女儿"),
    "@child": ("child(?:ren)?|kids?", "孩子|小孩"),
    "@friend": ("friends?", "朋友"),
    "@boss": ("boss|manager|supervisor", "老板|经理|上司|领导"),
    "@colleague": ("colleagues?|co-?workers?|teammates?", "同事"),
}
_OTHERS = {
    "@past": (
        "used? to(?= (?:be|live|work|employer|have|like))|previous(?:ly)?|former(?:ly)?",
        "以前|曾经|过去",
    ),
    "@budget": ("budget(?:s|ed)?|spend(?:ing)?|afford", "预算|经费"),
    "@deadline": (
        "deadlines?|due(?! to)|(?:done|finish(?:ed)?|ready|deliver(?:ed)?) by",
        "截止(?:日期|时间|日)?|最后期限|交付日期",
    ),
    "@cost": ("costs?|prices?|priced|pricing|fees?|charges?", "价格|费用|售价|价钱"),
    "@use": (
        r"us(?:e|es|ed|ing)|built (?:with|on|in)|written in|runs? on"
        r"|run(?= (?-i:[A-Z]))|(?<=we )run$|(?:switched|migrated)"
        r"(?: over)? to|stack",
        "使用|采用|[改换]用|用(?!户)",
    ),
    "@decide": (
        "decid(?:e|ed)|decision|chose|choose|chosen|picked|agreed?|settled?|go(?:ing)? with|went with",
        "决定|选择|选",
    ),
    "@flight": ("flights?|fly(?:ing)?|flies", "航班|飞机"),
    "@trip": (
        r"trips?|travel(?:l?ing)?|visit(?:ing)?|holidays?|vacation|destination"
        r"|(?:going|heading|off|go) to(?= (?-i:[A-Z]))",
        "旅行|旅游|出差|度假|去(?!年)",
    ),
    "@meeting": ("meetings?|meet(?= (?:on|at|in) )", "会议|开会"),
    "@start": ("start(?:s|ed|ing)?|begins?|kicks? off", "开始"),
    "@weather": ("weather|forecast|temperature|rain(?:ing|y)?|snowing|sunny", "天气|气温|温度|下雨"),
    "@film": ("films?|movies?", "电影"),
    "@car": ("cars?|vehicles?", "汽车"),
    "@food": ("foods?|dish(?:es)?", "食物"),
    "@order": ("orders?", "订单"),
    "@database": ("databases?|db", "数据库"),
    "@framework": ("frameworks?", "框架"),
    "@language": ("(?:programming )?languages?", "(?:编程)?语言"),
    "@cloud": ("cloud(?: provider)?", "云服务"),
    "@editor": ("editor|ide", "编辑器"),
    "@colour": ("colou?rs?", "颜色"),
    "@diet": ("diet(?:ary)?(?: restrictions?| requirements?| needs)?", "饮食"),
    "@drink": ("drinks?", "饮料"),
}
PERSONAL = frozenset(_PERSONAL)
"""What anyone can have one of, so that it matters whose is meant."""
BEINGS = frozenset(_BEINGS) | frozenset("姐妹哥弟爷奶")
CATEGORIES = frozenset(_MEMBERS)

_ALL = {**_PERSONAL, **_BEINGS, **_OTHERS}
_ENGLISH = pattern(
    r"(?:\b|(?='))(?:" + "|".join(f"(?P<{c[1:]}>{en})" for c, (en, _) in _ALL.items()) + r")\b(?:'s\b)?"
)
_CHINESE = re.compile("|".join(f"(?P<{concept[1:]}>{zh})" for concept, (_, zh) in _ALL.items()))
_PIECE = re.compile(rf"\0(\w+)\0|([{HAN}])|([^\W{HAN}]+(?:'[a-z]+)?)", re.IGNORECASE)
_CHINESE_FILLER = re.compile(
    "什么时候|为什么|什么|怎么样|怎么|如何|多少钱?|多久|多长时间|哪[里儿个些家种座天一]?|请问"
    "|告诉|记得|记住|知道|现在|目前|今年|"
    "已经|其实|刚才|之前|一下|一[只个名位条家]|应该|可以|需要|大概|大约|一共|总共|来着|非常|特别|时候|提到|"
    "[我你您他她它咱们的地得了吗呢吧啊呀哦嘛是在有和与也都还就很最这那个对把被给请谁啥几说过要会能养做为到不没]"
)
_FILLER = frozenset(
    terms(
        "actually really currently still now again already exactly roughly approximately around quite "
        "please remind remember recall know tell told say said mention mentioned earlier ago ok okay "
        "hi hello hey thanks thank sorry well oh yes yeah get got new final updated latest current "
        "kind sort type thing things much many may cannot let lets right correct anyway even ever usually "
        "always never mostly mainly severely recently whats im ive dont us give gave wat "
        "supposed happen anything something"
    )
)
_IRREGULAR = [
    forms.split()
    for forms in (  # noqa: SIM905
        "buy bought,meet met,leave left,go went gone,take took taken,make made,pay paid,send sent,sell sold,"
        "see saw seen,lose lost,find found,write wrote written,eat ate eaten,drive drove driven,win won,"
        "speak spoke spoken,teach taught,build built,keep kept,break broke broken,come came,run ran,sit sat,"
        "bring brought,hide hid hidden,begin began begun,steal stole stolen,throw threw thrown,catch caught,"
        "wear wore worn,draw drew drawn,fall fell fallen,hold held,lend lent,lead led,hang hung,feed fed,"
        "sing sang sung,swim swam,ride rode ridden,sleep slept,stand stood,hear heard,feel felt,"
        "tear tore torn,"
        "freeze froze frozen,wake woke woken,become became,fight fought,shoot shot,burn burnt,learn learnt"
    ).split(",")
]
PAST_TENSES = "|".join(forms[1] for forms in _IRREGULAR)
_PRESENT = {form: forms[0] for forms in _IRREGULAR for form in forms[1:]}
_PRESENT |= {"weight": "weigh", "delivery": "deliver", "arrival": "arrive"}
_IMPLIED = {
    "@employer": "@job",
    "@flight": "@trip",
    **dict.fromkeys(("@dog", "@cat"), "@pet"),
    **dict.fromkeys(("@wife", "@husband"), "@partner"),
    **dict.fromkeys(("@son", "@daughter"), "@child"),
    **dict.fromkeys("姐妹", "@sister"),
    **dict.fromkeys("哥弟", "@brother"),
    **{
        (terms(word) or [word])[0]: category for category, words in _MEMBERS.items() for word in words.split()
    },
}


@lru_cache(maxsize=4096)
def concepts(text: str) -> tuple[str, ...]:
    """In the order they appear, without the words that carry no meaning of their own."""
    text = _ENGLISH.sub(_mark, text.replace("\0", " ").replace("_", " "))
    if not text.isascii():
        text = _CHINESE_FILLER.sub(" ", _CHINESE.sub(_mark, text))
    found = (f"@{marked}" if marked else han or _stem(word) for marked, han, word in _PIECE.findall(text))
    return tuple(filter(None, found))


def with_implied(found: frozenset[str]) -> frozenset[str]:
    """A dog is also a pet, and Postgres a database."""
    return found | {_IMPLIED[concept] for concept in found if concept in _IMPLIED}


def _mark(found: re.Match[str]) -> str:
    return f" \0{found.lastgroup}\0 "


@lru_cache(maxsize=20_000)
def _stem(word: str) -> str:
    return next((stem for stem in terms(_PRESENT.get(word.lower(), word)) if stem not in _FILLER), "")
