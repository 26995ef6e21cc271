"""Times one piece of work for the benchmark. Arguments: WORK PATTERN FILE."""

import os
import re
import sys
import time
from pathlib import Path

import ptxq

work, pattern, path = sys.argv[1:]
OPCODE = re.compile(r"\s*(?:@!?\S+\s+)?([a-z]\w*)[.\s;]")


def find() -> int:
    return len(ptxq.load(path).find(pattern))


def opcodes() -> int:
    return len([it.opcode for it in ptxq.load(path).instructions])


def details() -> int:
    return len([(it.operands, it.facts) for it in ptxq.load(path).find(pattern)])


def lines() -> int:
    matches = map(OPCODE.match, Path(path).read_text().splitlines())
    return len([it[1] for it in matches if it])


run = {"find": find, "opcodes": opcodes, "details": details, "lines": lines}[work]
for _ in range(int(os.environ["PTX_BENCH_REPEAT"])):
    start = time.process_time()
    count = run()
    print(f"cpu_seconds={time.process_time() - start} count={count}")
