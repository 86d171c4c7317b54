"""A review that only an encoder can learn: includes name an animal, and no word comes twice."""

from litscreen.demo.sample import SampleReview
from litscreen.records.record import Record

ANIMALS = """dogs cats horses cows sheep goats pigs rabbits mice rats lions tigers bears wolves
deer elephants monkeys whales dolphins seals eagles owls ducks chickens snakes frogs turtles sharks
camels zebras donkeys squirrels otters parrots lizards penguins leopards hamsters pigeons
foxes"""
PLACES = """Paris London Berlin Madrid Rome Vienna Oslo Dublin Lisbon Athens Warsaw Prague Moscow
Cairo Nairobi Lagos Tokyo Seoul Beijing Delhi Bangkok Sydney Toronto Boston Chicago Dallas Lima
Santiago Havana Istanbul Tehran Manila Jakarta Helsinki Stockholm Geneva Munich Milan Glasgow
Denver"""
_PAIRS = zip(ANIMALS.split(), PLACES.split(), strict=True)
RECORDS = [Record(word, f"A study of {word}") for pair in _PAIRS for word in pair]
REVIEW = SampleReview(RECORDS, {record.id: record.id.islower() for record in RECORDS})
DECIDED = 60
