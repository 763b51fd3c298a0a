"""What a statement tells of without naming it: "I drive a Civic" tells of a car."""

from playground.mock.concepts import concepts
from playground.mock.text import pattern

CHINESE_JOB = "(?:[师员生家长者工士理]|司机|警察|会计|销售|运营|设计|开发|教授|导游|律师|老板)"
_DOING = r"(?<!\bto )\b"
"""Done, and not just meant to be."""

# What it tells of, in a question's words, and the signs of that.
_SIGNS = {
    "job": rf"{_DOING}teach(?:es)? |\b(?:am|'m|is) (?:retired|unemployed|self-employed)|\bi freelance"
    r"|\b(?:am|'m) an? \d\d[ -]year[ -]old (?!guy|girl|boy|man|woman|male|female)\w"
    rf"|[做当]\S{{0,6}}{CHINESE_JOB}的?$",
    "employer": rf"{_DOING}teach(?:es)? .*\bat |\b(?:am|'m|is) an? [\w ]+ at |\bmy company is"
    r"|\bwork .*\bat an? "
    rf"|在\S{{2,10}}[做当]\S{{0,6}}{CHINESE_JOB}$",
    "business": r"\b(?:i|we) (?:run|own|opened|founded) an? (?:\w+ )?(?:\w+ery|\w*shop|store|cafe|restaurant"
    r"|company|startup|agency|studio)|开了?一?[家个]\S{0,5}(?:店|公司)",
    "salary income earn 工资 收入 挣 赚 月": rf"{_DOING}(?:earns?|makes? (?:about )?[$€£\d])"
    r"|\bget paid|\bsalary"
    r"|工资|[月年]薪|[挣赚]",
    "phone": r"\b(?:iphone|pixel|galaxy|android)\b",
    "laptop computer": r"\b(?:mac|macbook|thinkpad|chromebook)\b",
    "age": r"^(?:\w+|my \w+est) is \d\d?$|今年[\d一二三四五六七八九十]{1,3}了?$|\bi'll be \d\d\b",
    "height": r"\b\d ?(?:foot|feet|ft)\b|\b\d'\d|\b1\d\d ?cm\b|[一1]米[五六七八九\d]",
    "weight": r"\b(?:'m|am) \d+ ?(?:kg|kilos|lbs|pounds)\b|\d(?:公斤|斤)",
    "car": rf"{_DOING}drives? an? |\b(?:tesla|toyota|honda|bmw|audi|subaru|volvo|nissan|mazda|hyundai"
    r"|volkswagen|mercedes|jeep)\b|特斯拉|比亚迪|宝马|奔驰|丰田",
    "dog breed 品种": r"\b(?:retriever|labrador|beagle|poodle|terrier|spaniel|husky|corgi|pug|bulldog|collie"
    r"|dachshund|chihuahua|german shepherd)s?\b|金毛|柯基|泰迪|柴犬|哈士奇",
    "cat breed 品种": r"\b(?:tabby|siamese|ragdoll|maine coon)\b|英短|布偶",
    "hotel 酒店": r"\bstay(?:ing)? at\b",
    "major subject degree study 专业": rf"{_DOING}stud(?:y|ies|ying|ied) "
    r"(?!(?:at|in|for|all|hard|every|a)\b)|\bmajoring in"
    r"|\b(?:degree|phd|masters) in|\ba \w+ (?:major|student)\b|我?是?学\S{2,6}的$",
    "school 学校": r"\b(?:stud\w+|freshman|sophomore|phd)\b.* at |\bgraduated from|\battends? |毕业于|大学",
    "project": r"\b(?:working on|building|developing) (?:an?|my|our) |\b(?:my|our) (?:app|website|game)\b"
    r"|在(?:做|开发)一?个",
    "music 音乐": r"\b(?:band|singer|song|album|listen(?:ing)? to|jazz|hip hop)\b|歌",
    "sport 运动": r"\b(?:football|soccer|tennis|basketball|baseball|golf|cricket|rugby|hockey|swimming"
    r"|volleyball|badminton|climbing)\b|[篮足网排]球|羽毛球|游泳|跑步",
    "instrument 乐器": r"\b(?:guitar|piano|violin|drums|cello|flute|saxophone|ukulele)\b|吉他|钢琴|提琴",
    "hobby": r"\b(?:free|spare) time\b|\bfor fun\b|\b(?:'m|am) (?:really )?into\b",
    "medication": r"\btak(?:e|es|ing) (?:\w+ for (?!a |the |my )|\w*(?:[aio]l|in|ine|pam|pril)\b|\d+ ?mg)",
    "eat": r"\bfor (?:breakfast|lunch|dinner)\b",
    "morning": r"\bbreakfast\b",
    "eat meat": r"\b(?:vegan|vegetarian|pescatarian)\b",
    "diet": r"\b(?:don't|can't|cannot) eat\b|\b(?:gluten|dairy)[ -]free|\b(?:intoleran|allerg)|不吃|吃素",
    "忌口": "不吃",
    "nickname 昵称": r"\bcalls? me\b|\bgo by\b|叫我",
    "show film": r"\bwatch(?:ed|ing)\b",
    "nationality": r"\b(?:'m|am) (?:\w+ese|\w{2,}i[sa][hn]|american|german"
    r"|french|dutch|greek|mexican|korean)$",
    "condition": r"\b(?:asthma|diabet\w+|arthritis|adhd|migraines?|epilepsy)\b",
    "budget": r"\b(?:under|up to|at most|no more than) (?:[$€£]\d|[\d,]+ (?:dollars|euros|pounds))",
    "language": "[英法德日韩俄汉]语|中文",
    "wedding": r"\b(?:getting|got|get) married\b|结婚",
    "goal": r"\b(?:trying|aiming|hoping) to\b",
    "open hours 开门 关门 营业": r"\b(?:opens?|closes?) (?:at|from|\w+day)|营业时间",
}
_HINTS = tuple((pattern(signs), frozenset(concepts(words))) for words, signs in _SIGNS.items())


def hints(text: str) -> frozenset[str]:
    return frozenset(concept for signs, told in _HINTS if signs.search(text) for concept in told)
