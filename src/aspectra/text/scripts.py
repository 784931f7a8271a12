"""Writing systems, as ranges for a regular expression's character class."""

HAN = "\u3005-\u3007\u3400-\u9fff\uf900-\ufaff\U00020000-\U000323af"
HIRAGANA = "\u3041-\u309f"
KATAKANA = "\u30a1-\u30fa\u30fc-\u30ff\uff66-\uff9f"
HANGUL = "\u1100-\u11ff\u3131-\u318e\uac00-\ud7a3"
THAI = "\u0e00-\u0e7f"
ARABIC_MARKS = "\u064b-\u065f\u0670"
EMOJI = "\u2600-\u27bf\u2b50\ufe0f\U0001f300-\U0001faff"
UNSPACED = HAN + HIRAGANA + KATAKANA  # Chinese and Japanese
UNSPACED_LANGUAGES = ("zh", "ja")

# For measuring a text: what says about as much there as a word of English does.
UNSPACED_WORD = rf"[おご]?(?:[{HAN}]{{1,2}}|[{KATAKANA}]+)[{HIRAGANA}]{{0,2}}|[{HIRAGANA}]{{1,4}}"
