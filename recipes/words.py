"""Model-written words that `variation` swaps into training sentences. Analysis never sees these lists."""

PRODUCT_NOUNS = [
    *"product item purchase brand model device unit machine gadget phone camera tablet printer player".split(),
    *"app game program website book novel movie show album course class".split(),
    *"hotel resort apartment restaurant cafe shop store company airline bank hospital clinic gym car".split(),
]
EMOJI = {
    "positive": list("😍🥰😘😊🙂😀😁😃😄😎🤩😋🤤🥳👍👌👏🙌💯🔥❤💕💖💗💙💚💜♥⭐🌟✨🎉✅"),
    "negative": list("😡😠🤬😤😢😭😞😔😟🙁☹😕😒🙄😑😩😫😖🤮🤢👎💩💔❌🚫🤦🗑"),
}
