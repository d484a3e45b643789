"""ICU's word breaker alone, on a file. It counts nothing. Usage: with_icu.py INPUT"""

import sys
from collections import deque

from icu4py.breakers import WordBreaker

with open(sys.argv[1], encoding="utf-8") as file:
    while lines := file.readlines(1 << 20):
        deque(WordBreaker("".join(lines), "root"), maxlen=0)
