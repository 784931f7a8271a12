"""The themes that the labelled sets' categories add up to, and model-written ways of naming each."""

from pathlib import Path

# For each kind of set: theme -> the categories (a regular expression) that count as that theme.
# A theme that a set does not list is unknown there, not absent.
CATEGORIES = {
    "restaurants14": {"food": "^food", "service": "service", "price": "price", "ambience": "ambience"},
    "mams": {
        "food": "food",
        "service": "service|staff",
        "staff": "staff",
        "price": "price",
        "ambience": "ambience",
        "menu": "menu",
    },
    "restaurants": {
        "food": "(FOOD|DRINKS)#(QUALITY|STYLE)",
        "drinks": "DRINKS#",
        "service": "SERVICE#",
        "price": "#PRICES",
        "ambience": "AMBIENCE#",
        "location": "LOCATION#",
    },
    "laptops": {
        "price": "#PRICE",
        "performance": "(LAPTOP|CPU|OS|GRAPHICS)#OPERATION|CPU#",
        "design": "LAPTOP#DESIGN",
        "quality": "(LAPTOP|HARDWARE|MOTHERBOARD|POWER_SUPPLY)#QUALITY",
        "usability": "#USABILITY",
        "portability": "#PORTABILITY",
        "connectivity": "#CONNECTIVITY|PORTS#",
        "battery": "BATTERY#",
        "display": "DISPLAY#",
        "keyboard": "KEYBOARD#",
        "support": "SUPPORT#|WARRANTY#",
        "software": "SOFTWARE#|^OS#",
        "shipping": "SHIPPING#",
        "storage": "MEMORY#|HARD_DISC#",
    },
    "hotels": {
        "service": "SERVICE#",
        "location": "LOCATION#",
        "price": "#PRICES",
        "cleanliness": "#CLEANLINESS",
        "comfort": "#COMFORT",
        "rooms": "ROOMS#",
        "food": "FOOD_DRINKS#",
        "facilities": "FACILITIES#",
        "amenities": "ROOM_AMENITIES#",
    },
    "groceries": {
        "price": "#PRICES",
        "taste": "FOOD#QUALITY",
        "shipping": "SHIPMENT#(DELIVERY|PRICES)",
        "packaging": "SHIPMENT#QUALITY",
        "availability": "#AVAILABILITY",
    },
    "clothing": {"price": "#PRICES", "fit": "#SIZE", "design": "#LOOKING", "quality": "#QUALITY"},
}

_ROWS = [line.split("\t") for line in Path(__file__).with_suffix(".tsv").read_text(encoding="utf-8").splitlines()[1:]]
WORDINGS = {theme: [theme, *others.split("|")] for theme, others, _ in _ROWS}
EXAMPLE_WORDS = {theme: words.split(", ") for theme, _, words in _ROWS}
# The themes that have gold labels; the rest are taught by similarity alone.
THEMES = [theme for theme in WORDINGS if any(theme in themes for themes in CATEGORIES.values())]
