"""Fuzzes the parser and the translation: `python -m tests.ptx.fuzz SECONDS [SEED]`.

Every input must give IR that LLVM verifies, or a short error, within a few seconds of CPU time.
"""

import random
import re
import signal
import sys
import time
import traceback

from ptx2llvm import instructions
from ptx2llvm.diagnostics import Fault
from ptx2llvm.special_registers import SPECIAL_REGISTERS
from tests.ptx import batch, spelling

_PATIENCE = 5
_CORPUS_SIZE = 20_000
_SEEDS = """
.shared .align 16 .b8 tile[4][32]; mov.u32 b32_0, tile; st.shared.u32 [tile+4], b32_0;
.const .v2 .f32 pairs[] = {{1.0, 2.0}, {0f7FC00001, -3e50}}; ld.const.f32 b32_0, [pairs+8];
.global .s16 word = -1, other[3] = {1}; cvta.global.u64 b64_0, word;
.local .u64 own[2]; atom.add.u64 b64_0, [own], 1; mov.u64 b64_1, own+8;
{ .param .b32 in; .param .b64 out; st.param.b32 [in], 1; f: .callprototype (.param .b64 _) _ (.param .b32 _); call (out), b64_0, (in), f; }
{ list: .branchtargets L<2>, target; brx.idx b32_0, list; L0: bra L1; L1: }
{ .reg .v4 .b32 v; .reg .u32 %r<3>; mov.v4.b32 v, {%r0, %r1, 1, 2}; add.u32 v.x, v.y, %tid.z; }
vmad.s32.u32.s32.sat b32_0, -b32_1.h1, -b32_2.b3, -b32_3; vadd4.u32.s32.u32 b32_0.b31, b32_1.b7410, b32_2, 0;
@!p0 mov.u64 b64_0, (1 ? (.u64)-8 >> 2 : ~0U % 7) * WARP_SZ; .pragma "nounroll"; /* a */ // b
mov.b64 {b32_0, _}, b64_0; mov.f64 b64_0, 1.5e1 / -.5 + 0d4000000000000000;
"""  # noqa: E501
_ODDITIES = (
    "{ } [ ] ( ) _ | ! - + ~ * / % << @p0 @!p1 ; : , < > ? = .x .w .b0 .h10 1 -1 0 64 1.5 1e999 "
    '0f7FC00001 0xFFFFFFFFFFFFFFFF 4294967296 é \\ \0 " /* $ %0 argument table prototype target'
)


def _split(text):
    return re.findall(r"[.%]?\w+(?:::\w+)*|.", text)


def _class_of(token):
    return "number" if token[0].isdigit() else "word" if token[0].isalpha() else token[0]


class Fuzzer:
    """Mutates tokens, starting from forms of every pattern and from each kind of directive."""

    def __init__(self, seed):
        self._random = random.Random(seed)
        pairs = [pair for family in instructions.FAMILIES for pair in batch.forms_of(family, 3)]
        texts = [spelling.instruction(*pair) for pair in pairs] + _SEEDS.strip().splitlines() * 30
        self._corpus = list(map(_split, texts))
        self._seeds = len(self._corpus)
        self._tokens = sorted({token for line in self._corpus for token in line})
        self._tokens += _ODDITIES.split() * 8 + list(SPECIAL_REGISTERS)
        self._alike = {}
        for token in self._tokens:
            self._alike.setdefault(_class_of(token), []).append(token)

    def next_input(self):
        line = list(self._random.choice(self._corpus))
        for _ in range(self._random.choice((1, 1, 1, 2, 2, 5))):
            self._mutate(line)
        return "".join(line)

    def keep(self, text):
        """Let later inputs build on one that was accepted."""
        if 0 < len(text) < 400:
            self._corpus.append(_split(text))
        if len(self._corpus) > _CORPUS_SIZE:
            del self._corpus[self._seeds : _CORPUS_SIZE // 2]

    def _mutate(self, line):
        choose = self._random
        start = choose.randrange(len(line) + 1)
        span = slice(start, start + choose.choice((0, 1, 1, 2, 6)))
        other = choose.choice(self._corpus)
        match choose.randrange(10):
            case 0 | 1 | 2 | 3 if start < len(line):  # keeps the syntax, to reach the translation
                line[start] = choose.choice(self._alike.get(_class_of(line[start]), self._tokens))
            case 4:
                del line[span]
            case 5:
                line[span] = other[choose.randrange(len(other)) :]
            case 6:
                line += other
            case 7:
                line[span] = line[span] * choose.choice((2, 3, 70, 300))
            case 8:
                line[span] = [chr(choose.randrange(256))]
            case _:
                line[span] = choose.choices(self._tokens, k=choose.randint(1, 2))


def is_accepted(text):
    """Raises an exception if the input shows a bug."""
    try:
        spelling.translate(spelling.REGISTERS + text)
    except Fault as fault:
        assert len(str(fault.at(None))) < 800, "the message is too long"
        return False
    return True


def _give_up(*_):
    raise TimeoutError(f"no answer in {_PATIENCE} s")


def main(seconds, seed=0):
    fuzzer, deadline = Fuzzer(seed), time.monotonic() + seconds
    signal.signal(signal.SIGVTALRM, _give_up)
    tried, accepted, places = 0, 0, set()
    while time.monotonic() < deadline:
        text, tried = fuzzer.next_input(), tried + 1
        # The second timer has no handler, so it ends a hang inside LLVM too.
        signal.setitimer(signal.ITIMER_VIRTUAL, _PATIENCE)
        signal.setitimer(signal.ITIMER_PROF, 4 * _PATIENCE)
        try:
            if is_accepted(text):
                accepted += 1
                fuzzer.keep(text)
        except Exception as error:
            frame = traceback.extract_tb(error.__traceback__)[-1]
            if (place := f"{frame.filename}:{frame.lineno}") not in places:
                places.add(place)
                print(f"{place}: {error!r:.300}\n  {text!r}", flush=True)
    print(f"{tried} inputs in {seconds} s, {accepted} accepted, {len(places)} crashes or hangs")
    return bool(places)


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
