import csv
import json

import pytest

from litscreen.cli.reviews import read_labelled
from screeners.reviews import load_reviews
from tests.screeners.invented import TOPICS, VOCABULARY, invented_records


@pytest.fixture(scope="session")
def tiny_bert(tmp_path_factory):
    """A folder with a two-layer BERT of random weights that knows the invented reviews' words."""
    import torch
    from transformers import BertConfig, BertModel, BertTokenizerFast

    folder = tmp_path_factory.mktemp("tiny-bert")
    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *VOCABULARY]
    (folder / "vocab.txt").write_text("\n".join(words))
    BertTokenizerFast(str(folder / "vocab.txt")).save_pretrained(folder)
    torch.manual_seed(0)
    config = BertConfig(len(words), 32, 2, 2, 64, max_position_embeddings=64, initializer_range=0.1)
    BertModel(config).save_pretrained(folder)
    return str(folder)


@pytest.fixture(scope="session")
def review_folder(tmp_path_factory):
    """Five invented reviews as CSV files. The first two share records."""
    folder = tmp_path_factory.mktemp("reviews")
    index = {}
    for seed, (name, (drug, illness)) in enumerate(TOPICS.items()):
        index[name] = {"question": f"Does {drug} help in {illness}?", "core": seed % 2 == 0}
        with (folder / f"{name}.csv").open("w", newline="") as file:
            table = csv.writer(file)
            table.writerow(["id", "title", "abstract", "label"])
            table.writerows(
                (f"r{row}", document.title, document.abstract, int(label))
                for row, (document, label) in enumerate(invented_records(drug, illness, 80, seed))
            )
    index["asthma"]["shares_records_with"] = ["gout"]
    (folder / "index.json").write_text(json.dumps(index))
    return folder


@pytest.fixture(scope="session")
def reviews(review_folder):
    return load_reviews(review_folder, read=read_labelled)
