"""Exactly once, under faults: python benchmarks/kafka_faults.py

Articles and live transcripts go through workers that are killed, frozen and scaled, while the broker restarts twice.
Every result must arrive once, and equal what `extract` gives.
"""

import argparse
import random
import sys
import time

from kafka_bench import deployed


def main() -> None:
    from support.kafka_faults import SETTINGS, FaultRun
    from support.live_documents import mixed_documents

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--documents", type=int, default=5000)
    parser.add_argument("--kills", type=int, default=30)
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    plan = ["kill"] * arguments.kills + ["freeze"] * 2 + ["scale"] * 6 + ["restart_broker"] * 2
    documents = mixed_documents(arguments.documents, random.Random(arguments.seed))
    started = time.monotonic()
    with deployed(**SETTINGS) as (broker, deployment):
        run = FaultRun(broker, deployment, documents, plan, arguments.seed, say=lambda line: print(line, flush=True))
        problems = run.run()
    print(*problems[:20], sep="\n")
    print(f"{len(documents):,} documents in {len(run.messages):,} messages, {len(plan)} faults", end=", ")
    print(f"{time.monotonic() - started:.0f} s: {len(problems)} results lost, doubled or different")
    sys.exit(1 if problems else 0)


if __name__ == "__main__":
    main()
