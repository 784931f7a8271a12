"""Exports whose headers, blanks and private details are not in English. All the texts are model-written."""

import csv

import pytest

from aspectra.files.answers import is_placeholder
from aspectra.files.reviews import ReadOptions, read_reviews
from aspectra.files.roles import find_roles
from aspectra.files.text_files import ignore
from aspectra.insights.masking import MASK, masked

SPACED, UNSPACED = "la habitación número {} era pequeña y muy ruidosa", "第{}号房间太小而且晚上非常吵闹"
# The writer, the date, the rating, the title, the review and the business's reply.
HEADERS = [
    "Nombre del cliente,Fecha,Puntuacion,Título,Texto de la reseña,Respuesta del propietario",
    "Usuário,Data da avaliação,Avaliação,Título,Comentário,Resposta",
    "Auteur,Date de l'avis,Note,Titre,Avis,Réponse",
    "Nutzer,Datum,Sterne,Überschrift,Bewertung,Antwort",
    "Utente,Data,Valutazione,Titolo,Recensione,Risposta",
    "Naam,Datum,Cijfer,Titel,Opmerkingen,Antwoord",
    "Autor,Data,Ocena,Tytuł,Treść opinii,Odpowiedź",
    "Автор,Дата,Оценка,Заголовок,Текст отзыва,Ответ",
    "KULLANICI,TARİH,PUAN,BAŞLIK,YORUM,YANIT",
    "Nama pengguna,Tanggal,Bintang,Judul,Ulasan,Balasan",
    "الاسم,التاريخ,التقييم,العنوان,التعليق,الرد",
    "用户名,评价时间,评分,标题,评价内容,商家回复",
    "投稿者,投稿日,総合評価,タイトル,レビュー本文,返信",
    "작성자,작성일,별점,제목,리뷰내용,사장님 답글",
]


def read(path, rows):
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(rows)
    return list(read_reviews(path, ReadOptions(), ignore))


@pytest.mark.parametrize("header", HEADERS)
def test_columns_are_found_under_foreign_headers(tmp_path, header):
    names, text = header.split(","), UNSPACED if "评" in header else SPACED
    rows = [[f"u{n}", f"2026-03-{n:02}", n % 5 + 1, *(text.format(n) * k for k in (1, 2, 3))] for n in range(1, 25)]
    reviews = read(tmp_path / "in.csv", [names, *rows])
    roles = find_roles(review._asdict() for review in reviews)
    assert (roles.date, roles.rating, roles.text_columns) == (names[1], names[2], (names[4],))


@pytest.mark.parametrize(
    "header", ["Vorteile,Nachteile", "Достоинства,Недостатки", "优点,缺点", "¿Qué te gustó?,¿Qué podemos mejorar?"]
)
def test_each_question_of_a_foreign_survey_is_read(tmp_path, header):
    answers = ["el precio", "desayuno", "las camas", "piscina", "vistas", "el personal"]
    reviews = read(tmp_path / "in.csv", [header.split(","), *zip(answers, answers[::-1], strict=True)])
    assert {review.column for review in reviews} == set(header.split(","))


def test_a_first_review_without_spaces_is_no_header(tmp_path):
    assert len(read(tmp_path / "in.csv", [[UNSPACED.format(n)] for n in range(5)])) == 5


def test_placeholders():
    blanks = ["Nada", "RAS.", "k.A.", "нет", "لا يوجد", "无", "特になし。", "없음", "ー", "此用户没有填写评价。"]
    assert all(map(is_placeholder, blanks))
    assert not any(map(is_placeholder, ["Nada funciona", "没有热水", "нет воды", "朝食なし"]))


@pytest.mark.parametrize(
    ("before", "private", "after"),
    [
        ("请联系", "li.wei@example.cn", "谢谢"),
        ("電話は", "０９０ー１２３４ー５６７８", "です"),
        ("メール", "taro＠example．jp", "まで"),
        ("번호", "555-0143", "으로"),
        ("رقمي ", "٠٥٠١٢٣٤٥٦٧", " شكرا"),
    ],
)
def test_masking_needs_no_spaces(before, private, after):
    assert masked(before + private + after) == before + MASK * len(private) + after
