"""Trains the network: a large teacher first, whose labels for unannotated text the small network then learns."""

import random
from functools import partial
from pathlib import Path

import torch

from framewire.corpora import Corpora
from framewire.model_files import save_model
from framewire.network.features import Vocabulary
from framewire.pipeline import Pipeline
from framewire_workers.parser.learning.export import export
from framewire_workers.parser.learning.gazetteer import Gazetteer
from framewire_workers.parser.learning.material import Material
from framewire_workers.parser.learning.rows import Rows
from framewire_workers.parser.learning.student import Student, vocabulary_arrays
from framewire_workers.parser.learning.teacher import Teacher
from framewire_workers.parser.learning.variation import Pauses

STEPS = 18_000


def train(corpora: Corpora, out: Path) -> None:
    torch.manual_seed(0)
    chance = random.Random(0)
    material = Material.read(corpora, partial(Pipeline(models=str(out)).segments, through="lexer"))
    teacher = Teacher()
    teacher.learn(material.teacher_rounds(chance), chance)
    material.label(teacher)
    train_student(material, out, STEPS)


def train_student(material: Material, out: Path, steps: int) -> None:
    """Saves as it goes, so that `out` always holds a network that can be tried."""
    gazetteer, sources = Gazetteer(), material.sources()
    words = (word for source in sources if source.as_text for example in source.examples for word in example.words)
    arrays = vocabulary_arrays(words, gazetteer)
    vocabulary = Vocabulary(arrays)
    student = Student(len(vocabulary.traits))
    rows = Rows(sources, vocabulary, gazetteer, Pauses(material.recognised), seed=0)
    student.learn(rows, steps, lambda: save_model("network", out, arrays | export(student)))
