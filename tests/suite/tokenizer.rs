use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use semlat::Tokenizer;

#[track_caller]
fn assert_tokens(cases: &[(&str, &str)]) {
    for (text, expected) in cases {
        assert_eq!(
            Tokenizer::Unicode.tokens(text).join(" "),
            *expected,
            "{text}"
        );
    }
}

#[test]
fn punctuation_splits_words_but_an_inner_apostrophe_does_not() {
    assert_tokens(&[
        ("Hello, (brave) new-world!", "hello brave new world"),
        ("'quoted' don't O’Neill dogs'", "quoted don't o'neill dogs"),
        (
            "one—two…three\u{a0}four\u{200b}five",
            "one two three four five",
        ),
        ("snake_case a/b end.Start", "snake case a b end start"),
        ("Windows™ note² 😀happy", "windows note happy"),
    ]);
}

#[test]
fn spellings_of_one_word_become_one_token() {
    assert_tokens(&[
        ("STRASSE Straße", "strasse strasse"),
        ("ﬁne ＦＩＮＥ fi\u{ad}ne", "fine fine fine"),
        ("ΛΌΓΟΣ λόγος", "λόγος λόγος"),
        ("МОСКВА ışık", "москва ışık"),
    ]);
}

#[test]
fn numbers_are_dropped_but_names_with_digits_stay() {
    assert_tokens(&[
        ("42 3.14 1,000 $5 10% 12:30 2024-01-02 ३४", ""),
        ("3rd 1990s 10km 2.5m", ""),
        (
            "mp3 H2O 3D 23andMe v1.2 covid-19",
            "mp3 h2o 3d 23andme v1.2 covid",
        ),
    ]);
}

#[test]
fn addresses_are_dropped_whole() {
    assert_tokens(&[
        ("see https://example.com/a?b=c#d, then", "see then"),
        (
            "(www.example.org/page) <a href=\"http://x.y/z\">link",
            "href link",
        ),
        ("write to first.last+tag@mail.example.co.uk.", "write to"),
        ("josé@example.es mailto:a@example.com ok", "ok"),
        ("ftp.example.edu example.com/path Amazon.com", "amazon com"),
        ("https://de.example.org/wiki/München", ""),
        ("访问https://example.com获取", "访问 获取"),
        ("@handle me@home", "handle me home"),
    ]);
}

#[test]
fn leftover_markup_is_dropped() {
    assert_tokens(&[
        (
            "good.<br /><br />Salt &amp; <b>pepper</b>",
            "good salt pepper",
        ),
        ("amp <brain> R&D; x<p2", "amp brain r d x p2"),
        ("\u{1b}[1;32mgreen\u{1b}[0m text", "green text"),
    ]);
}

#[test]
fn encoded_data_is_dropped_but_a_long_list_is_not() {
    assert_tokens(&[
        (
            "TWFueSBoYW5kcyBtYWtlIGxpZ2h0IHdvcmsuIE1hbnkgaGFuZHMgbWFrZQ==",
            "",
        ),
        (
            "M9&]G<R!A;F0@8V%T<R!A;F0@8FER9',@86YD(&9I<V@@86YD(&UO<F4@=&AI",
            "",
        ),
        (
            "alpha,beta,gamma,delta,epsilon,zeta,eta,theta",
            "alpha beta gamma delta epsilon zeta eta theta",
        ),
        (&"acgt".repeat(30), ""),
    ]);
}

#[test]
fn words_that_are_already_spaced_are_left_whole() {
    assert_tokens(&[
        ("潜在 语义 分析 是 方法", "潜在 语义 分析 是 方法"),
        ("消しゴム を 使う", "消しゴム を 使う"),
        ("한국어 문장입니다", "한국어 문장입니다"),
    ]);
}

#[test]
fn unspaced_text_is_cut_by_a_dictionary() {
    assert_tokens(&[
        (
            "東京でトピックモデルを研究",
            "東京 で トピックモデル を 研究",
        ),
        ("北京很好 学习数据", "北京 很好 学习 数据"),
        ("孩子们在学校里学习", "孩子 们 在 学校 里 学习"),
        ("學生們研究機器學習", "學生 們 研究 機器 學習"),
        ("使用Python分析数据。", "使用 python 分析 数据"),
        ("น้ำและอาหาร", "น้ำ และ อาหาร"),
    ]);
}

#[test]
fn pretokenized_text_is_not_changed() {
    let tokens = Tokenizer::Pretokenized.tokens(" New_York\t42  a\u{a0}b, ");
    assert_eq!(tokens, ["New_York", "42", "a\u{a0}b,"]);
}

#[test]
fn any_text_gives_tokens_that_are_folded_and_free_of_spaces() {
    let pieces: Vec<&str> = "a|Z|é|\u{301}|İ|ß|Σ|9|٣|'|’|.|,|@|-|://|<b|&lt|\u{1b}[|www.| |\n|\0|我|ー|カ|ก|ำ|\u{200d}|ﷺ|™|😀|\u{10ffff}".split('|').collect();
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    for _ in 0..20_000 {
        let text: String = (0..12)
            .map(|_| pieces[random.random_range(0..pieces.len())])
            .collect();
        for token in Tokenizer::Unicode.tokens(&text) {
            let is_foreign =
                |c: char| c.is_whitespace() || c.is_control() || c.is_uppercase() || c == '@';
            assert!(
                !token.is_empty() && !token.contains(is_foreign),
                "{text:?}: {token:?}"
            );
        }
    }
}
