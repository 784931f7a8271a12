"""Model-written words that `variation` swaps into training sentences. Analysis never sees these lists."""

_PRODUCTS = """
product item purchase brand model device unit machine gadget phone camera tablet printer player
app game program website book novel movie show album course class
hotel resort apartment restaurant cafe shop store company airline bank hospital clinic gym car
"""
PRODUCT_NOUNS = _PRODUCTS.split()
EMOJI = {
    "positive": list("😍🥰😘😊🙂😀😁😃😄😎🤩😋🤤🥳👍👌👏🙌💯🔥❤💕💖💗💙💚💜♥⭐🌟✨🎉✅"),
    "negative": list("😡😠🤬😤😢😭😞😔😟🙁☹😕😒🙄😑😩😫😖🤮🤢👎💩💔❌🚫🤦🗑"),
}
