"""Adds up expenses.csv."""

import csv
from decimal import Decimal
from pathlib import Path

with Path(__file__).with_name("expenses.csv").open() as file:
    print(sum(Decimal(row["amount"]) for row in csv.DictReader(file)))
