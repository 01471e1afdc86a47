use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use semlat::Tokenizer;

#[track_caller]
fn assert_tokens(cases: &[(&str, &str)]) {
    assert_tokens_by(Tokenizer::Unicode, cases);
}

/// For what today's rules and those of semlat 0.1 have in common.
#[track_caller]
fn assert_tokens_by_both(cases: &[(&str, &str)]) {
    assert_tokens(cases);
    assert_tokens_by(Tokenizer::Unicode1, cases);
}

#[track_caller]
fn assert_tokens_by(tokenizer: Tokenizer, cases: &[(&str, &str)]) {
    for (text, expected) in cases {
        assert_eq!(tokenizer.tokens(text).join(" "), *expected, "{text}");
    }
}

#[test]
fn punctuation_splits_words_but_an_inner_apostrophe_does_not() {
    assert_tokens_by_both(&[
        ("Hello, (brave) new-world!", "hello brave new world"),
        ("'quoted' don't O’Neill dogs'", "quoted don't o'neill dogs"),
        (
            "one—two…three\u{a0}four\u{200b}five",
            "one two three four five",
        ),
        ("snake_case a/b end.Start", "snake case a b end start"),
        ("Windows™ note²", "windows note"),
    ]);
}

#[test]
fn spellings_of_one_word_become_one_token() {
    assert_tokens_by_both(&[
        ("STRASSE Straße", "strasse strasse"),
        ("ﬁne ＦＩＮＥ fi\u{ad}ne", "fine fine fine"),
        ("ΛΌΓΟΣ λόγος", "λόγος λόγος"),
        ("МОСКВА ışık", "москва ışık"),
    ]);
}

#[test]
fn the_released_rules_keep_only_words() {
    assert_tokens_by(
        Tokenizer::Unicode1,
        &[
            (
                "😀happy C++ PG&E R&D; #bread @handle caf&eacute;",
                "happy c pg e r d bread handle caf eacute",
            ),
            ("<a href=\"http://x.y/z\">link", "href link"),
            ("42 3.14 1,000 $5 10% 12:30 2024-01-02 ३४", ""),
            ("3rd 1990s 10km 2.5m", ""),
            (
                "mp3 H2O 3D 23andMe v1.2 covid-19",
                "mp3 h2o 3d 23andme v1.2 covid",
            ),
        ],
    );
}

#[test]
fn addresses_are_dropped_whole() {
    assert_tokens_by_both(&[
        ("see https://example.com/a?b=c#d, then", "see then"),
        ("(www.example.org/page) link", "link"),
        ("write to first.last+tag@mail.example.co.uk.", "write to"),
        ("josé@example.es mailto:a@example.com ok", "ok"),
        ("ftp.example.edu example.com/path Amazon.com", "amazon com"),
        ("https://de.example.org/wiki/München", ""),
        ("访问https://example.com获取", "访问 获取"),
        ("me@home", "me home"),
    ]);
}

#[test]
fn leftover_markup_is_dropped() {
    assert_tokens_by_both(&[
        (
            "good.<br /><br />Salt &amp; <b>pepper</b>",
            "good salt pepper",
        ),
        ("amp <brain> x<p2", "amp brain x p2"),
        ("\u{1b}[1;32mgreen\u{1b}[0m text", "green text"),
    ]);
}

#[test]
fn encoded_data_is_dropped_but_a_long_list_is_not() {
    assert_tokens_by_both(&[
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
    assert_tokens_by_both(&[
        ("潜在 语义 分析 是 方法", "潜在 语义 分析 是 方法"),
        ("消しゴム を 使う", "消しゴム を 使う"),
        ("한국어 문장입니다", "한국어 문장입니다"),
    ]);
}

#[test]
fn unspaced_text_is_cut_by_a_dictionary() {
    assert_tokens_by_both(&[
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
    let pieces: Vec<&str> = "a|Z|é|\u{301}|İ|ß|Σ|9|٣|'|’|.|,|@|-|://|<b|&lt|\u{1b}[|www.| |\n|\0|我|ー|カ|ก|ำ|\u{200d}|ﷺ|™|😀|#|$|€|%|+|&|/|:|_|I|ı|ـ|\\u|\\x|\\n|<U+|</|=|\"|>|..|.com|\u{10ffff}".split('|').collect();
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    for _ in 0..20_000 {
        let text: String = (0..12)
            .map(|_| pieces[random.random_range(0..pieces.len())])
            .collect();
        for token in Tokenizer::Unicode.tokens(&text) {
            let is_foreign = |c: char| c.is_whitespace() || c.is_control() || c.is_uppercase();
            assert!(
                !token.is_empty()
                    && !token.contains(is_foreign)
                    && token.rfind('@').is_none_or(|at| at == 0),
                "{text:?}: {token:?}"
            );
        }
    }
}

#[test]
fn numbers_and_codes_are_tokens() {
    assert_tokens(&[
        (
            "42 3.14 1,000 $5 £2.5m 10% 5€ 12:30 ३४",
            "42 3.14 1,000 $5 £2.5m 10% 5€ 12:30 ३४",
        ),
        (
            "401k, 2FA, 9/11 and the 1990s",
            "401k 2fa 9/11 and the 1990s",
        ),
        ("C++, C# and (F#) or C", "c++ c# and f# or c"),
        (
            "PG&E's AT&amp;T S&P500 salt&pepper",
            "pg&e's at&t s&p500 salt pepper",
        ),
        (
            "COVID-19 F‑16 GPT-4o 10-K H₂O",
            "covid-19 f-16 gpt-4o 10-k h2o",
        ),
        (
            "1990-1995 10-year-old 9-to-5 a+b",
            "1990 1995 10 year old 9 to-5 a b",
        ),
    ]);
}

#[test]
fn hashtags_mentions_and_emoji_are_tokens() {
    assert_tokens(&[
        (
            "#Bread#Cake (@John_Smith) #1 ##Title",
            "#bread #cake @john_smith 1 title",
        ),
        ("good😀😀! ❤\u{fe0f} ❤ 👍🏽 © ™ •", "good 😀 😀 ❤ ❤ 👍🏽"),
        ("🇫🇷🇩🇪 👩\u{200d}🔬", "🇫🇷 🇩🇪 👩\u{200d}🔬"),
    ]);
}

#[test]
fn dropping_an_address_or_a_tag_takes_no_other_word() {
    assert_tokens(&[
        (
            "[the guide](https://t.co/aB3dE5fG7hI9kL0mN1oP2)today",
            "the guide today",
        ),
        (
            "wow...www.example.org thanks...ann@example.org",
            "wow thanks",
        ),
        (
            "lookhttps://t.co/x http://a.org/b,then http://a.org/b...so",
            "look then so",
        ),
        (
            "www.example.com.Then <http://a.org|label> ann@example.com.Thanks",
            "then label thanks",
        ),
        (
            "https://en.wikipedia.org/wiki/Mole_(animal) a.b@mail.com.au",
            "",
        ),
        (
            "<a href=\"http://x.y/z\" title='a > b'>link</a><td>one</td>two",
            "link one two",
        ),
        ("if a <b and c> d <grin>", "if a b and c d grin"),
    ]);
}

#[test]
fn paths_and_formulas_hold_no_escapes() {
    assert_tokens(&[
        (r"C:\new\table", "c new table"),
        ("part_x1234_b", "part x1234 b"),
        (r"$\theta$ and $\nu$", "theta and nu"),
        (r"one\r\ntwo \ud83d\ude00 caf\xe9", "one two 😀 café"),
        ("R&notes &lt;p&gt;escaped&lt;/p&gt;", "r notes escaped"),
    ]);
}

#[test]
fn capital_i_is_dotless_only_in_turkish() {
    assert_tokens(&[
        ("Işık IŞIK ışık", "ışık ışık ışık"),
        ("Isparta'da hava sıcak", "ısparta'da hava sıcak"),
        ("DİYARBAKIR İZMİR", "diyarbakır izmir"),
        (
            "In Iraq I met Erdoğan of İstanbul",
            "in iraq i met erdoğan of istanbul",
        ),
        ("Iaşi şi ţară", "iaşi şi ţară"),
    ]);
}
