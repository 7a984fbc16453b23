"""Nobody's mark goes to someone else."""

import pytest

G, W, BAD = "2X^T(Xw - y)", "(X^T X)^{-1} X^T y", "X^T y"
RIGHT, WRONG = [G, W], [BAD, BAD]
PAGE = f"# Question 1\n${G}$\n\n# Question 2\n${W}$\n"
HALF = f"# Question 1\n${G}$\n\n# Question 2\n${BAD}$\n"


def totals(course, responses, *options):
    course.grade(responses, *options)
    return {one["id"]: None if one["pending"] else one["total"] for one in course.json["students"]}


def two_rows(course, header, first, second):
    rows = [[*header, "q1", "q2"], [*first, *RIGHT], [*second, *WRONG]]
    return totals(course, course.table(rows))


@pytest.mark.parametrize(
    "header, first, second, ids, uploaded",
    [
        (["Student", "Email"], ["Kim Li", "a@x.edu"], ["Kim Li", "b@x.edu"], "a@x.edu|b@x.edu", 2),
        (["Name"], ["Kim Li"], ["Kim Li"], "Kim Li (row 2)|Kim Li (row 3)", 0),
        (["Student"], ["王伟"], ["王伟"], "王伟 (row 2)|王伟 (row 3)", 0),
        (["Apellido", "Nombre"], ["Gil", "Ana"], ["Gil", "Eva"], "Gil (row 2)|Gil (row 3)", 0),
        (["Nom", "Courriel"], ["Roy", "a@x.fr"], ["Roy", "b@x.fr"], "a@x.fr|b@x.fr", 2),
        (["SID", "Email"], ["n/a", "a@x.edu"], ["n/a", "b@x.edu"], "a@x.edu|b@x.edu", 2),
        (["SID", "Email"], ["k.A.", "a@x.edu"], ["k.A.", "b@x.edu"], "a@x.edu|b@x.edu", 2),
        (["SID", "Name"], ["9041", "Kim Li"], ["9041", "Jo Li"], "Kim Li|Jo Li", 2),
        (["Surname"], ["li"], ["li"], "li (row 2)|li (row 3)", 0),
        (["SID"], ["0000"], ["0000"], "0000 (row 2)|0000 (row 3)", 0),
    ],
)
def test_two_people_stay_two(course, header, first, second, ids, uploaded):
    assert two_rows(course, header, first, second) == dict(zip(ids.split("|"), [5, 0], strict=True))
    assert len(course.rows("gradebook.csv")) == 1 + uploaded


@pytest.mark.parametrize(
    "header, first, second, student",
    [
        (["ID", "Email"], ["1", "A@x.edu"], ["2", "a@x.edu"], "a@x.edu"),
        (["SID", "Email"], ["", "a@x.edu"], ["9041", "a@x.edu"], "9041"),
        (["SID", "Name"], ["9041", "Li, Kim"], ["9041", "kim li"], "9041"),
        (["Email", "Name"], ["a@x.edu", "Bob"], ["a@x.edu", "Robert"], "a@x.edu"),
    ],
)
def test_a_unique_identifier_joins_attempts_and_is_named(course, header, first, second, student):
    assert two_rows(course, [*header, "attempt"], [*first, 2], [*second, 1]) == {student: 5}
    assert (
        f"{student} made 2 attempts (row 2, row 3); the last counts (row 2)."
        in course.json["notes"]
    )


def test_a_serial_number_may_start_anywhere(course):
    people = [("a@x.edu", 1, WRONG), ("b@x.edu", 1, WRONG), ("a@x.edu", 2, RIGHT)]
    rows = [[700 + at, email, n, *answers] for at, (email, n, answers) in enumerate(people)]
    responses = course.table([["ID", "Email", "Attempt", "q1", "q2"], *rows])
    assert totals(course, responses) == {"a@x.edu": 5, "b@x.edu": 0}


def test_the_teacher_may_vouch_for_names(course):
    course.amend('student_column = "Name"')
    assert two_rows(course, ["Name", "attempt"], ["Kim Li", 2], ["Kim Li", 1]) == {"Kim Li": 5}


@pytest.mark.parametrize(
    "later, earlier, total",
    [
        ("2027-02-01T09:00:00Z", "2027-01-02T09:00:00Z", 5),
        ("2027-01-02 09:00:00 -0500", "2027-01-02 13:00:00 +0000", 5),
        ("2027/01/02 1:00:00 PM GMT+8", "2027/01/02 12:30:00 PM GMT+8", 5),
        ("13/01/2027 08:00", "12/01/2027 09:00", 5),
        ("1/2/27 11:00", "1/2/27 10:00", 5),
        ("Monday, 1 March 2027, 9:05 AM", "Friday, 26 February 2027, 9:05 PM", 5),
        ("12. März 2027 09:00", "2. März 2027 10:00", 5),
        ("1. März 2027 09:00", "26. Februar 2027 10:00", None),
        ("01/02/2027 09:00", "02/01/2027 09:00", None),
        ("2027-01-02 09:00", "2027-01-02 09:00", None),
        ("46096.3785", "46095.4201", 5),
        ("after lunch", "", None),
    ],
)
def test_the_order_of_attempts_is_read_and_never_guessed(course, later, earlier, total):
    assert two_rows(course, ["student", "submitted"], ["s1", later], ["s1", earlier]) == {
        "s1": total
    }


def test_attempts_in_no_order_are_pending_only_where_they_differ(course):
    responses = course.table([["student", "q1", "q2"], ["s1", G, W], ["s1", G, BAD]])
    assert course.points(responses) == {"s1": [2, None]}
    course.amend('attempts = "best"')
    assert course.points(responses) == {"s1": [2, 3]}


def test_microsoft_forms_numbers_responses_and_not_students(course):
    header = ["ID", "Start time", "Completion time", "Email", "Name", "The gradient?", "And w?"]
    rows = [
        [71, "3/9/27 9:00:00", "3/9/27 9:10:00", "a@x.edu", "Kim Li", *WRONG],
        [72, "3/9/27 9:20:00", "3/9/27 9:30:00", "a@x.edu", "Kim Li", *RIGHT],
    ]
    assert totals(course, course.table([header, *rows])) == {"a@x.edu": 5}
    anonymous = [[*row[:3], "anonymous", "", *row[5:]] for row in rows]
    assert totals(course, course.table([header, *anonymous])) == {"row 2": 0, "row 3": 5}


def test_a_moodle_quiz_in_french(course):
    header = ["Nom", "Prénom", "Adresse de courriel", "État", "Commencé", "Terminé", "Durée"]
    header += ["Note/5,00", "Question 1", "Réponse 1", "Réponse correcte 1"]
    header += ["Question 2", "Réponse 2", "Réponse correcte 2"]

    def row(email, end, first, second):
        return ["Roy", "A", email, "", "", end, "", "-", "?", first, G, "?", second, W]

    rows = [
        row("a@x.fr", "3 mars 2027 10:05", "'-2X^T(y - Xw)", W),
        row("a@x.fr", "-", "-", "-"),
        row("b@x.fr", "3 mars 2027 10:05", "-", "(XTX)-1XTy"),
        ["Moyenne globale", *[""] * 6, "2,50"],
    ]
    assert course.points(course.table([header, *rows])) == {"a@x.fr": [2, 3], "b@x.fr": [0, None]}


def test_canvas_new_quizzes(course):
    item = ["ItemID", "ItemType", "Find it.", "EarnedPoints", "Status"]
    answers = [cell for text in RIGHT for cell in (8, "essay", f"<p>{text}</p>", 0, "Not Graded")]
    rows = [["Name", "ID", "SISID", "Attempt", *item, *item], ["Kim Li", 7, "k1", 1, *answers]]
    course.grade(course.table(rows))
    assert course.rows("gradebook.csv")[1:] == [["Kim Li", "7", "", "", "", "5"]]


def test_a_canvas_survey_has_no_students_to_upload(course):
    header = ["sección", "id_sección", "entregado", "71: a", "1.0", "72: b", "1.0"]
    rows = [["A", 5, "2027-03-02 10:05:00 UTC", one, 0, W, 0] for one in (G, BAD)]
    assert totals(course, course.table([header, *rows])) == {"row 2": 5, "row 3": 3}
    assert course.rows("gradebook.csv")[1:] == []


@pytest.mark.parametrize(
    "first, second, ids, uploaded",
    [
        ("li_kim501_question_9_70_a.md", "li_jo502_question_9_71_a.md", ["501", "502"], True),
        ("anon_12abc_70_a.md", "anon_Zx9Qp_71_a.md", ["12abc", "Zx9Qp"], False),
        ("kim_2027_01_hw.md", "jo_2027_01_hw.md", ["kim_2027_01_hw", "jo_2027_01_hw"], True),
    ],
)
def test_file_names_like_canvas(course, first, second, ids, uploaded):
    graded = totals(course, course.files({first: PAGE, second: HALF}))
    assert graded == dict(zip(ids, [5, 2], strict=True))
    assert len(course.rows("gradebook.csv")) == 1 + 2 * uploaded


CANVAS = [
    [
        "Student",
        "ID",
        "SIS User ID",
        "SIS Login ID",
        "Section",
        "Homework 10 (8)",
        "Homework 1 (9)",
    ],
    ["", "", "", "", "", "", "Manual Posting"],
    ["    Points Possible", "", "", "", "", "3.00", "10.00"],
    ["Li, Kim", "501", "502", "kim@x.edu", "A", "1.00", ""],
    ["Li, Jo", "502", "0077", "jo@x.edu", "A", "2.00", "9.00"],
    ["Ng, Al", "503", "78", "al@x.edu", "A", "2.00", "EX"],
    ["Oz, Bo", "504", "79", "bo@x.edu", "A", "2.00", "4.00"],
]


def test_a_canvas_gradebook_is_filled_in_at_its_own_points(course):
    names = ["likim_501_1_a.md", "lijo_502_2_a.md", "ngal_503_3_a.md", "new_600_4_a.md"]
    files = course.files(dict(zip(names, [PAGE, HALF, PAGE, PAGE], strict=True)))
    course.grade(files, "--roster", course.table(CANVAS, "roster.csv"))
    assert course.rows("gradebook.csv") == [
        [*CANVAS[0][:5], "Homework 1 (9)"],
        [*CANVAS[4][:5], "4"],
        [*CANVAS[3][:5], "10"],
    ]
    assert course.json["notes"] == [
        "Not in the roster, so not in the gradebook: 600.",
        "In the roster, with no submission: Oz, Bo (504).",
        "Excused in the roster, and left so: Ng, Al (503).",
        "The key has 5 points and the roster 10, so the gradebook is scaled.",
    ]


@pytest.mark.parametrize(
    "header, first, second, uploaded",
    [
        (["SID"], ["502"], ["77"], [("501", "10"), ("502", "0")]),
        (["Email"], ["KIM@x.edu"], ["jo@x.edu"], [("501", "10"), ("502", "0")]),
        (["SID", "Email"], ["502", "bo@x.edu"], ["77", "jo@x.edu"], [("502", "0")]),
    ],
)
def test_a_form_is_matched_by_student_number_or_email(course, header, first, second, uploaded):
    rows = [[*header, "q1", "q2"], [*first, *RIGHT], [*second, *WRONG]]
    course.grade(course.table(rows), "--roster", course.table(CANVAS, "roster.csv"))
    assert [(row[1], row[-1]) for row in course.rows("gradebook.csv")[1:]] == uploaded


def test_a_roster_that_does_not_fit_is_refused(course):
    responses = course.table([["Name", "q1", "q2"], ["Li, Kim", *RIGHT]])
    roster = course.table(CANVAS, "roster.csv")
    assert "never by name" in course.refusal(responses, "--roster", roster)
    roster = course.table([row[:-1] for row in CANVAS], "roster.csv")
    assert '"Homework 10 (8)"' in course.refusal(responses, "--roster", roster)


def worksheet(course, comment=""):
    header = ["ID", "Vollständiger Name", "Status", "Gruppe", "Bewertung", "Bestwertung"]
    header += ["Bewertung kann geändert werden", "Zuletzt geändert (Bewertung)", "Feedback"]
    people = [(1, "Kim Li", "Rot"), (2, "Jo Li", "Blau"), (3, "Al Ng", "Rot")]
    date = "Montag, 1. März 2027, 10:05"
    rows = [
        [f"Teilnehmer/in{n}", name, "Abgegeben", group, "5,00", "5,00", "Ja", date, comment]
        for n, name, group in people
    ]
    return course.table([header, *rows], "worksheet.csv")


def test_a_moodle_worksheet_keeps_its_language_its_dates_and_the_teachers_comment(course):
    files = course.files({"Jo Li_2_assignsubmission_file/a.md": HALF})
    course.grade(files, "--roster", worksheet(course, "Siehe oben."))
    header, row = course.rows("gradebook.csv")
    assert (header[4], row[0], row[4]) == ("Bewertung", "Teilnehmer/in2", "2")
    assert row[7] == "Montag, 1. März 2027, 10:05"
    assert row[8].startswith("Siehe oben.<br><br>Homework 1")
    course.grade(files, "--roster", worksheet(course, row[8]))
    assert course.rows("gradebook.csv")[1] == row


def test_a_moodle_groups_mark_goes_to_its_members(course):
    files = course.files(
        {"Rot_2_assignsubmission_file/a.md": PAGE, "Blau_1_assignsubmission_file/a.md": HALF}
    )
    course.grade(files)
    assert course.rows("gradebook.csv")[1:] == [["Blau", "2"], ["Rot", "5"]]
    assert "--roster" in course.json["notes"][0]
    course.grade(files, "--roster", worksheet(course))
    marks = {row[1]: row[4] for row in course.rows("gradebook.csv")[1:]}
    assert marks == {"Kim Li": "5", "Jo Li": "2", "Al Ng": "5"}


def test_a_class_list_or_another_gradebook_is_filled_in(course):
    header = ["First name", "Email address", "Quiz: Homework 1 (Real)", "Quiz: Homework 12 (Real)"]
    roster = course.table([header, ["Kim", "a@x.edu", "-", "3"]], "roster.csv")
    course.grade(course.table([["Email", "q1", "q2"], ["a@x.edu", *RIGHT]]), "--roster", roster)
    assert course.rows("gradebook.csv") == [header[:3], ["Kim", "a@x.edu", "5"]]


def test_a_roster_past_the_limits_is_refused(course):
    responses = course.table([["Email", "q1", "q2"], ["kim@x.edu", *RIGHT]])
    rows = [[cell.replace("10.00", "9" * 400) for cell in row] for row in CANVAS]
    assert "1,000,000" in course.refusal(responses, "--roster", course.table(rows, "roster.csv"))
    wide = course.table([["Email", *["x"] * 16_384], ["kim@x.edu"]], "roster.csv")
    assert "16,385 columns" in course.refusal(responses, "--roster", wide)


def test_an_id_that_was_saved_as_a_float_is_not_another_student_s(course):
    roster = [
        *CANVAS[:3],
        ["Li, Kim", "50.0", "", "", "A", "", ""],
        ["Oz, Bo", "51.0", "", "", "A", "", ""],
    ]
    files = course.files({"likim_500_1_a.md": HALF, "ozbo_51_2_a.md": PAGE})
    course.grade(files, "--roster", course.table(roster, "roster.csv"))
    assert [row[:2] for row in course.rows("gradebook.csv")[1:]] == [["Oz, Bo", "51"]]


def test_a_canvas_gradebook_with_its_columns_moved_is_refused(course):
    responses = course.table([["Email", "q1", "q2"], ["kim@x.edu", *RIGHT]])
    roster = course.table([row[::-1] for row in CANVAS], "roster.csv")
    assert "columns moved" in course.refusal(responses, "--roster", roster)


@pytest.mark.parametrize("exported, decided", [("1003.0", "1003"), ("1003", "1003.0")])
def test_a_decision_finds_an_id_that_was_saved_as_a_float(course, exported, decided):
    decisions = course.table([["question", "student", "points"], ["q1", decided, "0.5"]], "d.csv")
    responses = course.table([["Student ID", "q1", "q2"], [exported, *RIGHT]])
    assert course.grade(responses, "--decisions", decisions)[exported]["q1"]["points"] == 0.5


@pytest.mark.parametrize("first, students", [("1003", ["1003"]), ("Kim", ["Kim", "Sum"])])
def test_a_closing_total_is_no_student_unless_it_may_be_a_name(course, first, students):
    responses = course.table([["student", "q1", "q2"], [first, *RIGHT], ["Sum", "2", "3"]])
    assert list(course.grade(responses)) == students
