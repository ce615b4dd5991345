import csv
import random

rng = random.Random(11)
customers = ["Acme", "Birch, Stone & Co", 'The "Blue" Cafe', "Okafor, Ltd", "Zenith"]
orders = [
    (
        1000 + n,
        rng.choice(customers),
        rng.choice(["north", "south", "east", "west"]),
        f"{rng.randrange(100, 90000) / 100:.2f}",
        rng.choice(["paid", "paid", "paid", "unpaid", "refunded"]),
    )
    for n in range(400)
]
with open("sales.csv", "w", newline="") as file:
    csv.writer(file, lineterminator="\n").writerows(
        [("order", "customer", "region", "amount", "status"), *orders]
    )
