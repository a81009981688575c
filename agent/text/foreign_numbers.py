"""Numbers in the words of other languages: "treinta y cinco", 三千五百, 1億2000万."""

import re
from collections.abc import Iterator
from decimal import Decimal
from functools import cache

from agent.text.languages import CJK, LETTER

# Each list counts on from the word before, except where a value is given. A / parts spellings.
_WORDS = {
    "de": """0=null ein/eins/eine/einer/einem/einen zwei drei vier fünf sechs sieben acht neun zehn
        elf zwölf dreizehn vierzehn fünfzehn sechzehn siebzehn achtzehn neunzehn zwanzig 30=dreißig
        30=dreissig 40=vierzig 50=fünfzig 60=sechzig 70=siebzig 80=achtzig 90=neunzig 100=hundert
        1e3=tausend 1e6=million/millionen 1e9=milliarde/milliarden 1e12=billion/billionen""",
    "es": """0=cero un/uno/una dos tres cuatro cinco seis siete ocho nueve diez once doce trece
        catorce quince dieciséis diecisiete dieciocho diecinueve veinte veintiún/veintiuno/veintiuna
        veintidós veintitrés veinticuatro veinticinco veintiséis veintisiete veintiocho veintinueve
        treinta 40=cuarenta 50=cincuenta 60=sesenta 70=setenta 80=ochenta 90=noventa
        100=cien/ciento/cientos/cientas 500=quinientos/quinientas 700=setecientos/setecientas
        900=novecientos/novecientas 1e3=mil 1e6=millón/millones 1e12=billón/billones""",
    "fr": """0=zéro un/une deux trois quatre cinq six sept huit neuf dix onze douze treize quatorze
        quinze seize dix-sept dix-huit dix-neuf vingt 30=trente 40=quarante 50=cinquante 60=soixante
        70=septante 80=quatre-vingt/quatre-vingts/huitante 90=nonante 100=cent/cents 1e3=mille
        1e6=million/millions 1e9=milliard/milliards 1e12=billion/billions""",
    "it": """0=zero un/uno/una due tre/tré quattro cinque sei sette otto nove dieci undici dodici
        tredici quattordici quindici sedici diciassette diciotto diciannove venti ventuno
        28=ventotto 30=trenta trentuno 38=trentotto 40=quaranta quarantuno 48=quarantotto
        50=cinquanta cinquantuno 58=cinquantotto 60=sessanta sessantuno 68=sessantotto 70=settanta
        settantuno 78=settantotto 80=ottanta ottantuno 88=ottantotto 90=novanta novantuno
        98=novantotto 100=cento 1e3=mille/mila 1e6=milione/milioni 1e9=miliardo/miliardi""",
    "nl": """0=nul een/één twee drie vier vijf zes zeven acht negen tien elf twaalf dertien veertien
        vijftien zestien zeventien achttien negentien twintig 30=dertig 40=veertig 50=vijftig
        60=zestig 70=zeventig 80=tachtig 90=negentig 100=honderd 1e3=duizend 1e6=miljoen
        1e9=miljard 1e12=biljoen""",
    "pt": """0=zero um/uma dois/duas três quatro cinco seis sete oito nove dez onze doze treze
        catorze/quatorze quinze dezesseis/dezasseis dezessete/dezassete dezoito dezenove/dezanove
        vinte 30=trinta 40=quarenta 50=cinquenta 60=sessenta 70=setenta 80=oitenta 90=noventa
        100=cem/cento/centos/centas 200=duzentos/duzentas 300=trezentos/trezentas
        500=quinhentos/quinhentas 1e3=mil 1e6=milhão/milhões 1e9=bilhão/bilhões
        1e12=trilhão/trilhões/bilião/biliões""",
    "ru": """0=ноль один/одна/одно/одного/одной/одну два/две/двух/двум/двумя/двое
        три/трёх/трех/трём/тремя/трое четыре/четырёх/четырех/четырьмя/четверо пять/пяти/пятью
        шесть/шести семь/семи восемь/восьми девять/девяти десять/десяти одиннадцать/одиннадцати
        двенадцать/двенадцати тринадцать/тринадцати четырнадцать/четырнадцати пятнадцать/пятнадцати
        шестнадцать/шестнадцати семнадцать/семнадцати восемнадцать/восемнадцати
        девятнадцать/девятнадцати двадцать/двадцати 30=тридцать/тридцати 40=сорок/сорока
        50=пятьдесят/пятидесяти 60=шестьдесят/шестидесяти 70=семьдесят/семидесяти
        80=восемьдесят/восьмидесяти 90=девяносто/девяноста 100=сто/ста/сот 200=двести
        1.5=полтора/полторы 1e3=тысяча/тысячи/тысяч/тысячу/тысячам/тысячах
        1e6=миллион/миллиона/миллионов/миллионам/миллионах
        1e9=миллиард/миллиарда/миллиардов/миллиардам/миллиардах
        1e12=триллион/триллиона/триллионов""",
}
_LINKS = {"de": "und", "es": "y", "fr": "et", "it": "e", "nl": "en|ën", "pt": "e", "ru": "-"}
_ONES_FIRST = ("de", "nl")  # einundzwanzig
_ALSO_OTHER_WORDS = ("neuf", "sei", "cent", "cents", "cientos", "centos", "centas", "сот")
_PERCENT = re.compile(r"(?i)\b(?:por|pour|per) \Z")

_HAN = dict(zip("〇一二三四五六七八九", range(10), strict=True)) | {"零": 0, "两": 2, "兩": 2}
_HAN |= {"十": 10, "百": 100, "千": 1000, "万": 10**4, "萬": 10**4, "亿": 10**8, "億": 10**8}
_HAN |= {"兆": 10**12, "천": 1000, "만": 10**4, "억": 10**8, "조": 10**12}
# In 千米 and 兆瓦, the kilometre and the megawatt, the multiplier is part of the unit.
_TIMES = r"(?:[多余]?(?:[十万萬亿億천만억조]|百(?![分帕])|[千兆](?![米克瓦卡焦帕赫字葉])))"
_DIGITS = r"\d{1,3}(?:,\d{3}){1,3}|\d{1,12}(?:\.\d{1,6})?"
_ONES = "[〇零一二三四五六七八九两兩]"
_COUNTERS = (
    "个個人名位年月日天岁歳次回倍件本只匹枚台条张种家所座周週元円米时時分秒点つ割成公小千キメかヶカ"
)
HAN_NUMBER = (
    rf"(?<![\d.])(?:(?:{_DIGITS}){_TIMES}{{1,3}}){{1,6}}(?:\d{{1,4}}(?![\d.,]))?"
    rf"|(?:{_ONES}|十)(?:{_ONES}|{_TIMES}){{0,24}}(?:点{_ONES}{{1,6}}(?!十){_TIMES}{{0,2}})?"
    rf"|[百千](?!万(?!円|人))(?:{_ONES}|{_TIMES}){{1,24}}"
)


@cache
def vocabulary(language: str) -> dict[str, Decimal]:
    found: dict[str, Decimal] = {}
    value = Decimal(0)
    for entry in _WORDS.get(language, "").split():
        stated, _, spellings = entry.rpartition("=")
        value = Decimal(f"{Decimal(stated):f}") if stated else value + 1
        found |= dict.fromkeys(spellings.split("/"), value)
    return found


@cache
def _patterns(language: str) -> tuple[re.Pattern[str], re.Pattern[str]]:
    """One word, and a run of them. Nothing need part two, as in "duemila"."""
    word = "|".join(sorted(vocabulary(language), key=len, reverse=True))
    gap = rf"[- ]?(?:(?:{_LINKS[language]})[- ]?)?"
    end = rf"(?!{LETTER})|(?=mal\b|fach)" if language == "de" else rf"(?!{LETTER})"  # "viermal"
    run = rf"(?<!{LETTER})(?:{word})(?:{gap}(?:{word})){{0,15}}(?:{end})"
    return re.compile(word, re.IGNORECASE), re.compile(run, re.IGNORECASE)


def in_words(text: str, language: str) -> Iterator[tuple[int, int, Decimal, Decimal]]:
    """Where each number starts and ends, its value, and the value of its last word."""
    if language not in _WORDS:
        return
    word, run = _patterns(language)
    for whole in run.finditer(text):
        if _PERCENT.search(text, max(0, whole.start() - 5), whole.start()) and "c" in whole[0][0]:
            continue  # "por ciento"
        numbers: list[list[re.Match[str]]] = []
        for match in word.finditer(text, *whole.span()):
            if numbers and _continues(numbers[-1][-1], match, language):
                numbers[-1].append(match)
            else:
                numbers.append([match])
        for words in numbers:
            values = [_value(match, language) for match in words]
            # Alone, "un" and "eine" are articles, and "millones" is no particular number.
            vague = values[0] == 1 or values[0] > 1000 or words[0][0].lower() in _ALSO_OTHER_WORDS
            if len(words) > 1 or not vague:
                yield words[0].start(), words[-1].end(), total(values), values[-1]


def _value(word: re.Match[str], language: str) -> Decimal:
    return vocabulary(language).get(word[0].lower(), Decimal(0))


def _continues(first: re.Match[str], second: re.Match[str], language: str) -> bool:
    """True in "treinta y cinco", and not in "dos y tres" or "entre veinte y treinta"."""
    before, after = _value(first, language), _value(second, language)
    between = first.string[first.end() : second.start()]
    if _is_multiplier(after) and after > before:
        return not between.strip(" -")
    if before >= 100:
        return after < before and (language != "es" or "y" not in between)
    if language in _ONES_FIRST:
        return before < 10 and after >= 20 and between.isalpha()
    room = 20 if language == "fr" and before in (60, 80) else 10
    return before >= 20 and before % 10 == 0 and after < room


def _is_multiplier(value: Decimal) -> bool:
    return value >= 100 and value == 10 ** value.adjusted()


def total(values: list[Decimal]) -> Decimal:
    """A power of ten multiplies all the smaller parts before it. Everything else adds."""
    parts: list[Decimal] = []
    for value in values:
        smaller = []
        while _is_multiplier(value) and parts and parts[-1] < value:
            smaller.append(parts.pop())
        parts.append(sum(smaller) * value if smaller else value)
    return sum(parts, Decimal(0))


def in_characters(match: re.Match[str], language: str) -> tuple[Decimal, Decimal, Decimal] | None:
    """The value, the worth of the last digit and the scale of what HAN_NUMBER matched."""
    written, following = match[0], match.string[match.end() : match.end() + 1]
    counted = (following != "" and following in _COUNTERS) or not re.match(f"[{CJK}]", following)
    percent = match.string.endswith("分之", 0, match.start())
    if len(written) == 1 and (written == "一" or not (counted or percent)):
        return None  # part of a word, as in 四川, or an article
    if re.fullmatch(f"{_ONES}{{2,}}", written):  # a year, digit by digit; 三四 is "three or four"
        year = "".join(str(_HAN[character]) for character in written)
        return (Decimal(year), Decimal(1), Decimal(1)) if len(year) == 4 else None
    whole, _, decimals = written.partition("点")
    parts: list[Decimal] = []
    step = scale = Decimal(1)
    last = None  # the digits that the next multiplier applies to
    for piece in re.findall(rf"{_DIGITS}|点{_ONES}+|[^多余]", written):
        if piece[0] == "点":
            last = Decimal("0." + "".join(str(_HAN[character]) for character in piece[1:]))
        elif piece[0].isdigit() or _HAN[piece] < 10:
            last = Decimal(_HAN.get(piece, piece.replace(",", "")))
        else:
            times = Decimal(_HAN[piece])
            smaller = [part for part in parts if part < times]
            parts = [*parts[: len(parts) - len(smaller)], (sum(smaller) or 1) * times]
            step, scale = step * times, scale * times
            continue
        parts.append(last)
        step, scale = Decimal(1).scaleb(min(0, int(last.as_tuple().exponent))), Decimal(1)
    if language == "zh" and not decimals and re.search(f"[百千万萬]{_ONES}$", whole):
        step = Decimal(_HAN[whole[-2]] // 10)  # 两万五 is 25,000
        parts[-1] *= step
    if scale < 1000:  # 三十 is counted, not rounded to tens
        step, scale = min(step, Decimal(1)) if scale > 1 else step, Decimal(1)
    return sum(parts, Decimal(0)), step, scale
