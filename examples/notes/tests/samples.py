"""Notes that every store must handle alike."""

AWKWARD_TEXTS = {
    "quotes": 'It\'s "proofed"; 100% done -- %s :id ?',
    "backslashes": "C:\\new\\table and a last one \\",
    "whitespace": "  first line\r\n\tsecond line\n",
    "unicode": "Crème brûlée, 面包, 🍞",
}

# For the query "bread", the orders by words, by topic and by both all differ.
LIBRARY = {
    "packing": "bread bread bread ferry ticket passport hotel train",
    "sourdough": "bread bread dough yeast flour ticket monday morning",
    "shopping": "bread seeds compost soil roses tomatoes weeds prune",
    "pizza": "bake dough oven flour friday evening after work",
    "lunch": "soup oven train noon tuesday between two meetings",
}
BY_WORDS = ["packing", "sourdough", "shopping"]
BY_TOPIC = ["pizza", "sourdough", "lunch", "packing", "shopping"]
BY_BOTH = ["sourdough", "packing", "shopping", "pizza", "lunch"]
