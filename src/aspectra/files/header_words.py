"""What the words of a header mean in English, so that the rules for finding columns are written only once."""

import re
import unicodedata
from functools import lru_cache

from aspectra.text.scripts import HANGUL, UNSPACED

# Model-written. A word that is also English, such as "data" or "note", is left out.
_GLOSSARY = {
    "review": "reseña resenha recensione recensioni rezension rezensionen recensie recenzja opinia opinie "
    "отзыв отзывы ulasan inceleme مراجعة 评论 評論 点评 レビュー 口コミ クチコミ 리뷰 후기 상품평",
    "comment": "comentario commentaire commento commenti kommentar kommentare opmerking opmerkingen anmerkung "
    "anmerkungen komentarz uwagi комментарий комментарии yorum yorumu yorumlar komentar تعليق تعليقات ملاحظات "
    "留言 コメント 感想 댓글 코멘트",
    "opinion": "opinião opinione meinung mening мнение görüş pendapat رأي 意见 意見 의견",
    "text": "texto texte testo tekst freitext bewertungstext rezensionstext текст metin metni teks نص "
    "文本 正文 本文 テキスト 본문 텍스트",
    "content": "contenido conteúdo contenu contenuto inhalt inhoud treść содержание içerik isi محتوى 内容 內容 내용",
    "title": "título titre titolo titel überschrift tytuł заголовок başlık başlığı judul عنوان 标题 標題 タイトル 제목",
    "reply": "respuesta resposta réponse risposta antwort antwoord odpowiedź ответ yanıt yanıtı cevap "
    "cevabı balasan رد 回复 回覆 返信 답글",
    "owner": "propietario proprietário propriétaire inhaber eigenaar właściciela владельца pemilik "
    "商家 オーナー 사장님",
    "date": "fecha datum bewertungsdatum дата tarih tarihi tanggal تاريخ 日期 时间 時間 日付 日時 投稿日 날짜 작성일 "
    "등록일 일자",
    "birth": "nacimiento nascimento naissance nascita geburtsdatum geboortedatum urodzenia рождения doğum lahir ميلاد "
    "出生 生年月日 생년월일",
    "rating": "puntuación valoración calificación classificação nota notation voto valutazione punteggio "
    "gesamtbewertung waardering cijfer ocena оценка рейтинг puan puanı peringkat nilai 评分 評分 星级 평점",
    "star": "estrella estrela étoile stelle sterne sterren gwiazdki звезды yıldız bintang نجوم 星 별점",
    "pro": "prós",
    "overall": "gesamt 总体 総合 종합",
    "user": "usuario utilisateur utente nutzer benutzer gebruiker użytkownik пользователь kullanıcı pengguna مستخدم "
    "用户 ユーザー 사용자",
    "customer": "cliente kunde klant klient клиент клиента müşteri pelanggan عميل 客户 顾客 お客様 고객",
    "author": "autor auteur autore автор yazar penulis 作者 投稿者 작성자",
    "name": "nombre nome nom naam nazwa imię имя название isim adı nama اسم 姓名 名称 名前 名 昵称 이름",
    "product": "producto produto produit prodotto produkt товар товара ürün produk منتج 商品 产品 상품 제품",
    "language": "idioma langue lingua sprache taal język язык dil bahasa لغة 语言 言語 언어",
    "positive": "positivo positiva positif positiv positief positieve ventaja vantagens vorteile pluspunten voordelen "
    "vantaggi pregi zalety plusy достоинства плюсы artılar kelebihan إيجابيات 优点 優點 良い点 良かった点 장점",
    "negative": "negativo negativa négatif negativ negatief negatieve contra contro desventaja desvantagens "
    "inconvénient nachteile minpunten nadelen svantaggi difetti wady minusy недостатки минусы eksiler "
    "kekurangan سلبيات 缺点 缺點 悪い点 悪かった点 단점",
    "liked": "gustó gusta gostou gosta aimé apprécié plu piaciuto gefallen gefällt beviel podobało понравилось "
    "beğendiniz sukai أعجبك 喜欢 良かった 좋았",
    "suggestion": "sugerencia sugestão sugestões suggerimenti vorschläge verbesserungsvorschläge suggesties sugestie "
    "предложения пожелания öneri öneriler saran اقتراحات 建议 建議 要望 건의",
    "improvement": "mejorar melhorar améliorer migliorare verbessern verbeteren poprawić улучшить geliştirebiliriz "
    "perbaiki تحسين 改进 改善 개선",
    "why": "warum pourquoi perché waarom dlaczego почему neden mengapa لماذا 为什么 なぜ 왜",
    "": "de del della du des der di da la van ご",  # "Texto de la reseña"
}
_RUN_TOGETHER = re.compile(f"[{UNSPACED}{HANGUL}]")


def _plain(word: str) -> str:
    """Without accents, which many headers leave out."""
    return re.sub("[\u0300-\u036f\u0653-\u0655]", "", unicodedata.normalize("NFD", word.replace("ı", "i")))


_MEANINGS = {_plain(word): english for english, words in _GLOSSARY.items() for word in words.split()}
_PARTS = sorted(filter(_RUN_TOGETHER.match, " ".join(_GLOSSARY.values()).split()), key=len, reverse=True)


@lru_cache(maxsize=4096)
def in_english(word: str) -> tuple[str, ...]:
    """For a word in small letters. What is not in the glossary stays as it is."""
    parts = re.split(f"({'|'.join(_PARTS)})", word) if _RUN_TOGETHER.search(word) else [word]
    return tuple(filter(None, map(_meaning, filter(None, parts))))


def _meaning(word: str) -> str:
    plain = _plain(word)
    forms = [plain, plain.removeprefix("ال"), *([plain.removesuffix("s")] if len(plain) > 4 else [])]
    return next((_MEANINGS[form] for form in forms if form in _MEANINGS), word)
