"""The ways of saying each concept that the mock knows: an English pattern and a Chinese one."""

from playground.mock.values import SPELLED, TIME

MEMBERS = {
    "@database": "postgres postgresql mysql sqlite mongodb mongo redis oracle mariadb dynamodb cassandra",
    "@framework": "vue react angular svelte django flask fastapi rails laravel spring streamlit nextjs",
    "@language": "python java javascript typescript rust golang ruby kotlin swift php english chinese "
    "french german spanish portuguese japanese italian mandarin",
    "@cloud": "aws azure gcp heroku vercel",
    "@editor": "vim neovim emacs vscode intellij pycharm",
    "@colour": "red orange yellow green blue purple pink black white grey gray brown teal silver "
    "gold navy beige turquoise violet maroon ginger 红 黄 绿 蓝 紫 黑 白 灰 粉 银",
    "@diet": "vegan vegetarian pescatarian halal kosher keto",
    "@drink": "tea coffee juice beer wine espresso latte 茶 啡",
}
ATTRIBUTES = {
    "@surname": ("last name|surname|family name", "姓(?!名)"),
    "@name": (
        r"(?:first |full |given |real )?names?|named|(?:(?<=is )|(?<=am )|(?<='[sm] )|(?<=re ))called"
        r"|(?<!\bi )(?<!\bwe )(?<!he )(?<!they )called(?! (?:me|you|him|her|them|us|an?|the|my|back|about|to"
        r"|in"
        r"|off|and|yesterday|today|last|this|earlier)\b)|called(?= (?-i:[A-Z]))|(?:calls?|address"
        r"|refer to) me(?! (?:back|at|on|later|when|if|tomorrow))"
        r"|go(?:es)? by|known as",
        "名字|姓名|名叫|叫做|叫|称呼",
    ),
    "@email": (r"(?<!\ban )e-?mail(?: address)?", "电子邮[箱件]|邮箱"),
    "@phone": ("(?:(?:tele)?phone|mobile|cell|contact) number", "(?:电话|手机)号码?|电话"),
    "@origin": (
        r"(?:am|'m|is|are|'re|comes?|originally) from|home ?town|gr[eo]w up",
        "来自|老家|家乡|故乡",
    ),
    "@home": (
        r"(?<!go )(?<!goes )(?<!for a )liv(?:e|es|ing)(?! (?:with|alone)\b)|(?:(?<=ve )|(?<=has ))lived"
        r"|resid(?:e|es|ing|ence)"
        r"|(?<=my )(?:city|town)(?= is|$)|based(?! on)|(?<!from )(?<!at )home(?: address)?(?! (?:page|screen"
        r"|button))|address"
        rf"|(?:moved|relocated)(?: house| back)? to(?! (?:the )?(?:{TIME}|\d|room|"
        rf"(?:{'|'.join(' '.join(MEMBERS.values()).split())})\b))",
        "居住|定居|生活(?=在|$)|住址|地址|住|搬家?[到去来]|(?<=[我的他她])家(?=在|$)",
    ),
    "@employer": (
        r"work(?:s|ing)?(?: \w+ly| (?:full|part)[ -]time)? (?:at|for|in)(?! (?:night|the (?:morning|evening)"
        r"|\d+ ?[ap]m))|employ(?:er|s|ed)|workplace|job (?:at|with)|joined"
        rf"|(?<=\bi )(?:just )?started at(?! \d| {TIME})",
        "在(?=.{1,20}(?:工作|上班))|就职|任职|入职|跳槽",
    ),
    "@job": (r"work(?:s|ing)? as|job(?: title)?|occupation|profession|for a living", "职业|工作|上班|职位"),
    "@age": (rf"years?[ -](?:old|of age)|aged?|turn(?:s|ed|ing)?(?= (?:\d|{SPELLED}))", "岁|年龄|年纪"),
    "@birth": ("birthday|born|date of birth|birth date", "生日|出生"),
    "@allergy": (r"allerg\w+|intoleran\w+|(?:can't|cannot) eat", "过敏|不能吃|忌口"),
    "@dislike": (r"(?:don't|do not|doesn't|not) (?:like|enjoy)|hates?|dislikes?|can't stand", "不喜欢|讨厌"),
    "@like": (
        r"(?<!'d )(?<!would )(?:likes?(?!$)|loves?)|enjoys?|adores?|obsessed with|passionate about|prefer\w*"
        r"|favou?rite|fan(?: of|$)|hobb(?:y|ies)",
        "喜欢|喜爱|最爱|爱好|偏好|爱",
    ),
}
PEOPLE_AND_PETS = {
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
    "@child": ("child(?:ren)?|kids?|twins|toddler", "孩子|小孩"),
    "@friend": ("friends?", "朋友"),
    "@boss": ("boss|manager|supervisor", "老板|经理|上司|领导"),
    "@colleague": ("colleagues?|co-?workers?|teammates?", "同事"),
    "@grandmother": ("grand(?:mother|ma)|granny|nana?", "奶奶|外婆|姥姥"),
    "@grandfather": ("grand(?:father|pa|d?ad)", "爷爷|外公|姥爷"),
    "@roommate": ("(?:room|flat|house)mates?", "室友"),
    "@neighbour": ("neighbou?rs?", "邻居"),
}
OTHERS = {
    "@past": (
        "used? to(?= (?:be|live|work|employer|have|like))|previous(?:ly)?|former(?:ly)?",
        "以前|曾经|过去",
    ),
    "@budget": ("budget(?:s|ed)?|spend(?:ing)?|afford", "预算|经费|能花"),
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
        "decid(?:e|ed)|decision|chose|choose|chosen|pick(?:ed)?(?! (?:\\w+ )?up)|agreed?|settled?"
        "|go(?:ing)? with|went with",
        "决定|选择|选",
    ),
    "@flight": ("flights?|fly(?:ing)?|flies", "航班|飞机票?|机票|飞"),
    "@trip": (
        r"trips?|travel(?:l?ing)?|visit(?:ing)?|holidays?|vacation|destination"
        r"|(?:going|heading|off|go) to(?= (?-i:[A-Z])| (?!(?:be|bed|sleep|work|school|go|stay|move|the"
        r"|an?)\b)"
        rf"(?:new |san |los )?\w+(?:$|,| (?:in|on|for|with|instead|soon|{TIME})\b))",
        "旅行|旅游|出差|度假|去(?!年)",
    ),
    "@meeting": ("meetings?|meet(?= (?:on|at|in) )", "会议|开会"),
    "@start": ("start(?:s|ed|ing)?|begins?|kicks? off", "开始"),
    "@weather": (
        "weather|forecast|temp(?:erature)?|rain(?:ing|y)?|snowing|sunny",
        "多少度|天气|气温|温度|下雨",
    ),
    "@height": ("height|tall", "身高"),
    "@weight": ("weight|weigh(?:s|ed)?|heavy", "体重|重量"),
    "@postcode": ("(?:post|postal|zip) ?code", "邮编"),
    "@film": ("films?|movies?", "电影"),
    "@car": ("cars?|vehicles?", "汽车|(?<![火停行电单动打开])车(?![站票位库])"),
    "@refund": ("refund(?:s|ed)?|money back", "退款|退钱"),
    "@food": ("foods?|dish(?:es)?", "食物"),
    "@order": ("(?<!in )orders?(?! (?:an?|some) )|order(?= #?[0-9])|ordered", "订单"),
    "@database": ("databases?|db", "数据库"),
    "@framework": ("frameworks?", "框架"),
    "@language": ("(?:programming )?languages?", "(?:编程)?语言"),
    "@cloud": ("cloud(?: provider)?", "云服务"),
    "@editor": ("editor|ide", "编辑器"),
    "@colour": ("colou?rs?", "颜色"),
    "@diet": ("diet(?:ary)?(?: restrictions?| requirements?| needs)?", "饮食"),
    "@drink": ("drinks?", "饮料"),
}
