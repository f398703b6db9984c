"""Texts about nothing in particular. They show what a model puts into every vector, whatever its meaning.

Without that part, gibberish is no longer near to every query, and one threshold tells a hit from chance.
"""

PASSAGES = (
    "The committee met on Tuesday and put off its decision until the spring.",
    "Stir the onions over a low flame, and add salt when they are soft.",
    "Click the button at the top of the window to save your changes.",
    "She looked out of the train and thought of the house where she grew up.",
    "The samples were weighed twice, and the difference was not significant.",
    "Prices rose by 3.2% in the last quarter, while wages stayed the same.",
    "The home side scored late in the second half and won the match.",
    "The tenant shall give notice in writing no later than thirty days before.",
    "Rain will spread from the west tonight, with strong winds on the hills.",
    "The old bridge was built in 1874 and widened after the war.",
    "Their second album mixes folk songs with long pieces for the piano.",
    "Contact us. Opening hours, directions and frequently asked questions.",
)
QUERIES = (
    "opening hours", "history of Rome", "cheap flights", "back pain", "jazz", "how do plants grow", "football results",
    "install a printer", "divorce law", "Maria Jensen", "best soup for winter", "inflation", "poems about love",
    "why is the sky blue", "used cars", "garden", "school holidays 2019", "election", "protein folding", "shoes",
)  # fmt: skip
NONSENSE = ("jxq vbnw ptkz", "wrtplk")
