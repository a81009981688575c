"""What the json protocol does when the model hesitates, fails or guesses."""

import pytest

from agent.events import ModelReplied, ModelRequested, ReplyRejected
from agent.protocols import recorded_requests
from agent.protocols.actions.second_attempt import SECOND_ATTEMPT
from agent.protocols.actions.working import worksheet_of
from agent.tools.calculator import calculate
from tests.support.scripted import hesitant, json_agent


def requests(agent):
    return agent.setup.model.requests


PENS = "Al has 12 pens, which is 4 more than Bo has. How many pens does Bo have?"


def doubts(turn):
    return turn.last(ModelReplied).doubts


def test_a_sure_calculation_costs_no_second_attempt():
    named = hesitant("calculate:\nbo = 12 - 4", "bo")  # it could have chosen any name
    turn = json_agent(named, "answer: Bo has 8 pens.").ask(PENS)
    assert turn.answer == "Bo has 8 pens." and not doubts(turn)


def test_a_second_attempt_that_agrees_settles_the_doubt():
    working = "Bo has 4 fewer than 12. So Bo has 8 pens."
    agent = json_agent(hesitant("calculate: 12 - 4", " -"), working, "answer: Bo has 8 pens.")
    turn = agent.ask(PENS)
    assert not doubts(turn) and turn.all(ModelReplied)[1].thought == working
    assert turn.all(ModelRequested)[1].purpose == SECOND_ATTEMPT
    second, last = requests(agent)[1:]
    assert "12 - 4" not in str(second) and last.messages[:-2] == second.messages
    assert "is 8" in last.messages[-1]["content"]


def test_a_second_attempt_that_disagrees_is_calculated_and_the_answer_is_in_doubt():
    script = hesitant("calculate: 12 + 4", " +"), "Bo has 12 - 4 = 8 pens.\nResult: 8"
    agent = json_agent(*script, "answer: Bo has 8 pens.")
    turn = agent.ask(PENS)
    assert [step.result.value for step in turn.steps] == ["16", "8"]
    assert "12 + 4" not in str(requests(agent)[-1].messages)
    assert "16" in doubts(turn)[0] and turn.report.verdict != "checked"
    assert recorded_requests.rebuild(turn, []) == requests(agent)


def test_a_slip_in_the_second_attempts_own_arithmetic_is_no_disagreement():
    script = hesitant("calculate: 12 - 4", " -"), "12 - 4 is 9."
    assert not doubts(json_agent(*script, "answer: Bo has 8 pens.").ask(PENS))


def test_a_second_attempt_that_comes_to_nothing_leaves_the_first_in_doubt():
    script = hesitant("calculate: 12 - 4", " -"), "Nobody knows."
    turn = json_agent(*script, "answer: Bo has 8 pens.").ask(PENS)
    assert turn.answer == "Bo has 8 pens." and doubts(turn)


def test_a_query_for_a_misspelt_value_must_be_tried_again_and_a_guessed_one_is_doubted(tmp_path):
    (tmp_path / "pens.csv").write_text("Owner,Pens\nAl,12\nBo,8\n")
    query = "query_table: SELECT SUM(Pens) FROM pens WHERE Owner = "
    agent = json_agent(f"{query}'Bob'", hesitant(f"{query}'Bo'", "Bo", 0.05), "answer: Bo has 8.")
    turn = agent.ask("How many pens has Bo?", [tmp_path / "pens.csv"])
    assert "answer:" not in requests(agent)[1].grammar and "answer:" in requests(agent)[2].grammar
    assert "unsure" in doubts(turn)[0]


def test_equations_in_two_unknowns_are_confirmed_by_the_one_that_the_answer_gives():
    question = "Al is twice as old as Bo. Together they are 36. How old is Al?"
    first = hesitant("calculate: solve(al = 2 * bo, al + bo = 36)", "solve", 0.1)
    agent = json_agent(first, "36 / 3 = 12, and 12 * 2 = 24.\nResult: 24", "answer: Al is 24.")
    turn = agent.ask(question)
    assert len(turn.steps) == 1 and turn.answer == "Al is 24." and not doubts(turn)
    assert doubts(json_agent(first, "36 / 3 = 12.\nResult: 12", "answer: Al is 24.").ask(question))


def test_a_looked_up_answer_that_the_model_hesitated_over_is_doubted():
    def answered(chance):
        answer = hesitant("answer: Marie Curie was born in 1867.", "1867", chance)
        return json_agent("search_web: Marie Curie", answer).ask("When was Marie Curie born?")

    assert doubts(answered(0.05)) and not doubts(answered(0.7))


def test_a_number_on_the_way_to_another_result_is_no_agreement():
    working = "The difference between Al and Bo is 16 - 8 = 8."
    turn = json_agent(hesitant("calculate: 12 + 4", " +"), working, "answer: Bo has 8.").ask(PENS)
    assert doubts(turn) and not turn.last(ModelReplied).confirmed


def test_a_failed_worksheet_is_solved_in_words_and_stays_in_doubt():
    script = "calculate: al - gap", "Bo has 12 - 4 = 8.\nResult: 8", "answer: Bo has 8 pens."
    turn = json_agent(*script).ask(PENS)
    assert [step.ok for step in turn.steps] == [False, True] and "failed" in doubts(turn)[0]


@pytest.mark.parametrize(
    ("working", "value"),
    [
        ("So 14 (all books) - 8 (books read) = 6\n\nResult: 6", "6"),
        ("3 miles * 5280 = 15840 feet. 15840 / 440 = 36 minutes.\nResult: 36", "36"),
        ("P = $19.50 / 0.75\n\nP = 26\n\nResult: 26", "26"),
        ("He has 6 * 7 = 41. Then 41 + 3 = 44.\nResult: 44", "45"),
        ("So 21 = 2S + 3.\n21 - 3 = 2S + 3 - 3\n18 / 2 = 2S / 2\n9 = S\nResult: 9", "9"),
        ("It all cost $7, so 2x + 3 = 7. Then 2x = 4, and x = 2.\nResult: 2", "2"),
        ("It is 9 + 16 = 25. The area is (3 * 4) / 2 = 6.\nResult: 6", "6"),
        ("He has 6 * 7 = 41. Then 41 - 5 = 36. Then 36 / 2 = 18.\nResult: 18", "18.5"),
        ("We divide 150 by 10, which gives us 15 lots. 15 * $5 = $75.\nResult: $75", "75"),
        ("So 69 kilograms (at first) minus 35 kilograms equals 34 kilograms.\nResult: 34", "34"),
        ("50 ants plus 25 non-ant insects equals 75 insects.\nResult: 75", "75"),
        ("1000 Sätze * 5 Cent/Satz = 5000 Cent.\nResult: 5000", "5000"),
        ("Half an hour, which is 30 minutes, is off. 180 - 30 = 150.\nResult: 150", "150"),
        ("So x + 2x = 33, and x = 33 / 3 = 11. For it were 2 * 11 = 22.\nResult: 22", "22"),
        ("It is 9 cm wide, and half of that is 4.5 cm.\nResult: 4.5", "4.5"),
        ("5 - 3 = 2 are unripe. As a check, 2 + 3 = 5.\nResult: 2", "2"),
    ],
)
def test_the_sums_in_a_solution_are_redone_up_to_its_result(working, value):
    assert calculate(worksheet_of(working)).value == value


def test_an_equation_is_solved_whole_so_that_its_steps_are_not_flagged():
    question = "Twice as many voted for as against. There were 33 votes. How many were for?"
    working = "So x + 2x = 33, and x = 33 / 3 = 11. For it were 2 * 11 = 22.\nResult: 22"
    turn = json_agent(hesitant("calculate: 33 / 2", " /"), working, "22 were for.").ask(question)
    assert turn.steps[-1].result.value == "22" and not turn.report.flags


@pytest.mark.parametrize(
    ("first", "verdict"),
    [
        ([hesitant("calculate: 12 - 4", "calculate", 0.9)], "checked"),
        ([hesitant("calculate: 12 - 4", " -", 0.6), "12 - 4 = 8\nResult: 8"], "checked"),
        (["calculate: 12 - 4"], "unsure"),  # from a server that gives no probabilities
    ],
)
def test_a_number_may_be_left_out_if_the_model_is_certain_or_agrees_twice(checker, first, verdict):
    question = "Al has 12 pens and 7 pencils. He gives 4 pens away. How many pens has he left?"
    agent = json_agent(*first, "answer: Al has 8 pens left.")
    assert agent.ask(question).report.verdict == verdict


def test_a_sum_of_three_numbers_that_it_is_only_fairly_sure_of_is_tried_again():
    question = "Al has 4 pens and 22 books. He buys 6 more pens. How many pens has he in all?"
    script = hesitant("calculate: 4 + 6 + 22", " + 22", 0.7), "4 + 6 = 10\nResult: 10", "Al has 10."
    turn = json_agent(*script).ask(question)
    assert [step.result.value for step in turn.steps] == ["32", "10"] and doubts(turn)


def sent_back(turn):
    return [each.correction for each in turn.all(ReplyRejected)]


def test_a_hesitant_answer_from_memory_must_be_looked_up_but_a_greeting_need_not():
    guess = hesitant("answer: She was born in Paris.", "answer", 0.8, search=0.05)
    agent = json_agent(guess, "search_web: Marie Curie", "answer: She was born in Warsaw.")
    turn = agent.ask("Where was Marie Curie born?")
    assert "memory" in sent_back(turn)[0] and "answer:" not in requests(agent)[1].grammar
    assert "Paris" not in str(requests(agent)[1].messages)
    assert recorded_requests.rebuild(turn, []) == requests(agent)
    assert not sent_back(json_agent(hesitant("answer: Hello there.", "there")).ask("Hi"))


def test_a_translation_is_not_looked_up_however_unsure_the_model_is_how_to_begin():
    reply = hesitant("answer: Bonne nuit.", "answer", 0.4, translate=0.5, s=0.05)
    assert json_agent(reply).ask("Translate good night into French").answer == "Bonne nuit."


def test_it_thinks_first_where_only_the_second_of_two_searches_found_nothing():
    searches = "search_wikipedia: height of Mount Everest\nsearch_wikipedia: qzx vbn"
    agent = json_agent(searches, "answer: I could not find it.")
    agent.ask("How many hours would climbing the height of Everest take at a steady 250 m an hour?")
    assert "think:" in requests(agent)[1].grammar


def test_a_figure_in_the_wrong_unit_must_be_converted():
    script = "search_web: Moon distance", "answer: The Moon is 384,400 km away."
    agent = json_agent(
        *script, hesitant("calculate: 384400 km to miles", "km"), "answer: It is 238,855 miles."
    )
    turn = agent.ask("How far is the Moon in miles?")
    rules = requests(agent)[2].grammar
    assert '"calculate: 384,400 km to mile"' in rules and "answer:" not in rules
    assert turn.answer.startswith("It is 238,855") and not turn.report.flags and not doubts(turn)


def test_a_name_from_nowhere_leads_to_an_admission():
    guess = "answer: Marie Curie was taught by Ivo Brandt."
    agent = json_agent("search_web: Marie Curie", guess, "answer: I could not find who taught her.")
    turn = agent.ask("Who taught Marie Curie?")
    assert "search_web" not in requests(agent)[2].grammar and turn.answer.startswith("I could not")
    assert "Brandt" not in str(requests(agent)[2].messages)


def test_a_true_sentence_that_answers_another_question_is_sent_back_and_never_ticked(checker):
    beside = "answer: Marie Curie was born in Warsaw."
    turn = json_agent("search_web: Marie Curie", beside, beside).ask("Where did Marie Curie marry?")
    assert sent_back(turn) == ["The results do not say that."] and turn.report.verdict == "unsure"
    turn = json_agent("search_web: Marie Curie", beside).ask("Where was Marie Curie born?")
    assert turn.report.verdict == "checked"


def test_a_miscopied_result_is_given_again():
    script = "calculate: 1345596 * 0.92", "answer: It is 1,235,948.", "answer: It is 1,237,948."
    agent = json_agent(*script)
    assert not agent.ask("What is 1345596 times 0.92?").report.flags
    assert "1,237,948" in requests(agent)[2].messages[-1]["content"].rpartition("(")[2]


def test_a_guess_that_is_dressed_up_as_a_sum_is_doubted(checker):
    guess = "answer: Marie Curie had 37 cats."
    script = "search_web: Marie Curie", guess, "calculate: 1 + 1", "answer: Marie Curie had 2 cats."
    report = json_agent(*script).ask("How many cats did Marie Curie have?").report
    assert report.verdict != "checked" and "guessed" in " ".join(report.doubts)


def test_it_thinks_first_only_where_one_passage_does_not_cover_the_question():
    def thinks(question):
        agent = json_agent("search_web: Marie Curie", *["answer: I could not find it."] * 3)
        agent.ask(question)
        return "think" in requests(agent)[1].grammar.partition("\n")[0].replace("reasoning", "")

    assert not thinks("Where was Marie Curie born?")
    assert thinks("Which river runs through the capital city where Marie Curie was born?")


def test_a_thought_is_kept_apart_from_the_answer_and_goes_back_with_its_call():
    hop = "think: I need the year. It is not given.\nsearch_web: Marie Curie born"
    end = "think: I need the year. It is 1867.\nanswer: Marie Curie was born in 1867."
    agent = json_agent("search_web: Moon", hop, end)
    turn = agent.ask("When was Marie Curie born?")
    assert turn.answer.startswith("Marie") and turn.steps[1].thought.startswith("I need the year")
    assert requests(agent)[2].messages[-2]["content"] == hop


SALES = (
    "Shop,Day,Units\nQuay,2026-01-05,1\nQuay,2026-05-06,9\nMill,2026-02-07,3\nMill,2026-04-08,4\n"
)


@pytest.mark.parametrize(
    ("question", "wrong", "start"),
    [
        (
            "Which shop sold the fewest units?",
            "Shop, MIN(Units) FROM sales GROUP BY 1",
            "Shop, SUM(",
        ),
        ("How many units did Quay sell?", "Units FROM sales WHERE Shop = 'Quay'", "SUM("),
        ("Units in the second quarter?", "SUM(Units) FROM sales WHERE month(Day) = 2", "quarter("),
    ],
)
def test_a_query_with_a_plain_fault_is_started_again(tmp_path, checker, question, wrong, start):
    (tmp_path / "sales.csv").write_text(SALES)
    again = f"query_table: select {wrong}"
    agent = json_agent(f"query_table: SELECT {wrong}", again, *["answer: It is 3."] * 4)
    turn = agent.ask(question, [tmp_path / "sales.csv"])
    second = requests(agent)[1]
    assert f'{start}" line' in second.grammar and wrong not in str(second.messages)
    assert turn.report.verdict != "checked"


def test_the_nearest_example_and_the_values_asked_about_stand_by_the_question(tmp_path):
    names = "".join(f"Coach Number{n},{n}\n" for n in range(12))
    (tmp_path / "coaches.csv").write_text(f"Name,Wins\n{names}Kevin Higgins,40\n")
    agent = json_agent("query_table: SELECT 1 FROM coaches", "answer: Hm.")
    agent.ask("What share of all wins came from higgins?", [tmp_path / "coaches.csv"])
    asked = requests(agent)[0].messages[-1]["content"]
    assert "Kevin Higgins" in asked and "FILTER" in asked and asked.endswith("higgins?")
