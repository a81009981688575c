"""Judge each statement of an answer: is it a claim, and does the evidence bear it out?"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from agent.checks.entailment import Reader, reads_well
from agent.checks.evidence import Evidence
from agent.checks.passage import read_line
from agent.checks.premises import premises
from agent.checks.remarks import found_nothing
from agent.checks.statements import Statement, clauses, plain, stands_alone
from agent.checks.support import Support, support
from agent.checks.traced import Traced
from agent.report import Finding, Quote
from agent.results import Source
from agent.text.names import read_names
from agent.text.sentences import sentences

# On the scale of `Reader.factual`. Between the first two, a sentence counts only if it is borne
# out or denied. Between the last two, one that is not found is a doubt and not yet a flag.
REMARK = -0.3
MAYBE_FACTUAL = 0.15
FACTUAL = 0.4
# In log-odds, what it takes for its clauses to overturn the finding on a whole sentence.
CLEAR = 3.5
DENIED = 4
SAME_SUBJECT = 0.35  # the share of a claim's words that a passage must hold to contradict it


@dataclass(frozen=True)
class Judged:
    statement: Statement
    finding: Finding
    quotes: tuple[Quote, ...] = ()
    call_id: str | None = None  # the step that backs it
    miscited: tuple[int, ...] = ()  # sources that it cites, and that do not hold it


class Judge:
    def __init__(self, reader: Reader, evidence: Evidence, question: str) -> None:
        self.reader, self.evidence, self.question = reader, evidence, question
        self.sources = list(evidence.steps)
        self.known = " ".join([question, *(s.with_title for s in self.sources)])
        # What the user stated is evidence, but not what they asked.
        stated = [each for each in sentences(question)[:-1] if not each.endswith(("?", "？"))]
        if stated:
            self.sources.append(Source(kind="note", title="", passage=" ".join(stated)))

    def claim(self, statement: Statement, numbers: Sequence[Traced]) -> Judged | None:
        """None if it claims nothing."""
        sentence, text = statement.sentence, statement.text
        factual = 1.0 if sentence.cell_of and len(text) < 12 else self.factual(text, numbers)
        cites = [n for n in sentence.cites if n in self.evidence.passages]
        if factual < REMARK - (0.3 if cites else 0):
            return self.denial(statement)
        judged = self.against(statement, text, numbers, cites)
        if judged.finding == "supported":
            return judged
        if sentence.introduces and not cites and not numbers and judged.finding != "contradicted":
            return None  # "The side effects include:" is finished by what follows
        if (cites and factual > REMARK) or factual >= FACTUAL:
            return judged
        listed = statement.before and (sentence.is_item or sentence.cell_of)
        if judged.finding == "contradicted" and (listed or factual >= MAYBE_FACTUAL):
            return judged
        if judged.finding == "contradicted" or factual >= MAYBE_FACTUAL:
            return replace(judged, finding="unclear")
        return None

    def denial(self, statement: Statement) -> Judged | None:
        """Advice and headings need no support, but they must not go against the evidence."""
        text = statement.text
        if len(read_line(text).roots) < 2 or found_nothing(text):
            return None
        if _coverage(text, self.sources) < 0.5:
            return None
        found = support(self.reader, text, self.sources, self.evidence.topic, tries=1)
        return (
            self._judged(statement, "unclear", found.quotes) if found.odds.denied > DENIED else None
        )

    def factual(self, text: str, numbers: Sequence[Traced]) -> float:
        """A number or a name that the question did not give makes a claim of any sentence."""
        asked = read_line(self.question)
        if any(each.figure.text in text and not asked.has(each.figure) for each in numbers):
            return 1
        score = self.reader.factual(text)
        names = (read_line(name.text).roots for name in read_names(text, self.known))
        return score + (0.3 if any(name - asked.roots for name in names) else 0)

    def against(
        self, statement: Statement, text: str, numbers: Sequence[Traced], cites: Sequence[int] = ()
    ) -> Judged:
        """`text` against the sources that it cites, or with no citation, against them all."""
        own = self.evidence.sources(cites) or self.sources
        found = self._whole(statement, text, numbers, own)
        finding = found.finding
        if cites and not found.holds and (elsewhere := self._elsewhere(statement, text, cites)):
            used = {quote.source.n for quote in elsewhere.quotes}
            wrong = () if used.intersection(cites) else tuple(cites)
            return self._judged(statement, "supported", elsewhere.quotes, wrong)
        if not found.holds and (parts := self._parts(statement, text, numbers, own, found)):
            worst = min(parts, key=lambda part: part.odds.follows)
            if worst.odds.follows >= CLEAR and finding != "contradicted":
                quotes = tuple(dict.fromkeys(q for part in parts for q in part.quotes[:1]))
                return self._judged(statement, "supported", quotes)
            if worst.holds or (worst.finding == "unclear" and finding == "not found"):
                finding = "unclear"
            elif worst.odds.denied > DENIED:
                found, finding = worst, "contradicted"
        if found.holds and (weakest := self._weakest_clause(statement, text, numbers, own, found)):
            outweighs = weakest.odds.denied > max(DENIED, found.odds.follows)
            found, finding = weakest, "contradicted" if outweighs else "unclear"
        unrelated = found.premise.coverage < SAME_SUBJECT and len(read_line(text).roots) > 3
        if finding == "contradicted" and unrelated:
            finding = "not found"  # the model calls anything unlikely a contradiction
        if finding != "supported" and not reads_well(text):
            finding = "unclear"
        wrong = self._miscited(statement, cites) if found.holds and len(cites) > 1 else ()
        return self._judged(statement, finding, found.quotes, wrong)

    def _whole(
        self, statement: Statement, text: str, numbers: Sequence[Traced], sources: Sequence[Source]
    ) -> Support:
        def held(claim: str) -> Support:
            return support(self.reader, statement.in_context(claim), sources, self.evidence.topic)

        # The model is poor at sums, so numbers that were traced are put as their sources put them.
        for each in numbers:
            text = each.as_in_source(text)
        if not (named := statement.named(text)):
            return held(text)
        by_name = held(named)
        if by_name.holds or (by_name.finding == "contradicted" and by_name.odds.denied > 3):
            return by_name
        # The name was a guess. But the passage may be about something else altogether.
        as_written = held(text)
        on_subject = read_line(statement.subject).roots & read_line(as_written.premise.text).roots
        return as_written if on_subject or not as_written.holds else as_written.unclear()

    def _parts(
        self,
        statement: Statement,
        text: str,
        numbers: Sequence[Traced],
        sources: Sequence[Source],
        whole: Support,
    ) -> list[Support]:
        """A long sentence may mix facts with comment, or draw on lines that lie far apart."""
        parts = clauses(text)
        if len(parts) < 2 or whole.odds.denied > 5:
            return []
        found = []
        for part in parts:
            if whole.finding == "contradicted" or self.factual(part, numbers) >= MAYBE_FACTUAL:
                found.append(self._whole(statement, part, numbers, sources))
                if found[-1].finding in ("contradicted", "not found"):
                    break
        return found

    def _weakest_clause(
        self,
        statement: Statement,
        text: str,
        numbers: Sequence[Traced],
        sources: Sequence[Source],
        whole: Support,
    ) -> Support | None:
        """The model can overlook one false clause among true ones, so each is read alone too."""
        parts = clauses(text)
        for part in parts if len(parts) > 1 else ():
            if stands_alone(part) and read_line(part).roots - read_line(whole.premise.text).roots:
                found = self._whole(statement, part, numbers, sources)
                failed = found.finding in ("contradicted", "not found")
                if failed and self.factual(part, numbers) >= FACTUAL:
                    return found
        return None

    def _elsewhere(self, statement: Statement, text: str, cites: Sequence[int]) -> Support | None:
        claim = statement.in_context(statement.named(text) or text)
        own = _coverage(claim, self.evidence.sources(cites))
        others = [source for source in self.sources if source.n not in cites]
        if _coverage(claim, self.sources) > own:
            found = support(self.reader, claim, self.sources, self.evidence.topic, tries=2)
        elif own < 0.2:  # perhaps another language, where words are no guide
            found = support(self.reader, claim, others, self.evidence.topic, tries=2)
        else:
            return None
        return found if found.holds else None

    def _miscited(self, statement: Statement, cites: Sequence[int]) -> tuple[int, ...]:
        """Of several sources, those that have no part in the words that lead up to them."""
        sentence, wrong = statement.sentence, []
        groups: dict[str, list[int]] = {}
        start, part = 0, ""
        for citation in sentence.citations:
            end = max(0, citation.start - sentence.start)
            words = plain(sentence.words[start:end]).strip(" ,;")
            part, start = (words if re.search(r"\w", words) else part), end
            groups.setdefault(part, []).extend(n for n in citation.numbers if n in cites)
        for part, group in groups.items():
            best = _coverage(part, self.evidence.sources(cites))
            for n in group:
                own = self.evidence.sources([n])
                # In "Both came later [1][2]", one source may stand for what was said before.
                carried_over = len(group) > 1 and n in statement.cited_elsewhere
                if not carried_over and _coverage(part, own) < best / 3:
                    wrong += [] if support(self.reader, part, own).holds else [n]
        return tuple(wrong)

    def _judged(
        self,
        statement: Statement,
        finding: Finding,
        quotes: Sequence[Quote],
        miscited: tuple[int, ...] = (),
    ) -> Judged:
        steps = (self.evidence.steps.get(q.source) for q in quotes if not q.source.n)
        step = next(filter(None, steps), None)
        citable = tuple(quote for quote in quotes if quote.source.n)
        return Judged(statement, finding, citable, step.call.id if step else None, miscited)


def _coverage(claim: str, sources: Sequence[Source]) -> float:
    likeliest = zip(range(2), premises(claim, sources), strict=False)
    return max((premise.coverage for _, premise in likeliest), default=0)
