//! With default settings, topics in other languages show content words.

use crate::support::*;

/// Sentences on bread and on stars, the small words that they are full of, and two words that must show.
const SAMPLES: [(&str, &str, [&str; 2]); 5] = [
    (
        "Das Brot wird in dem Ofen mit Mehl und Hefe gebacken.|Der Bäcker knetet den Teig, weil das Mehl noch zu trocken ist.|\
         Wir haben auch ein Brot aus dem Teig gemacht, dass es für alle reicht.|Die Sterne sind in der Nacht am Himmel zu sehen.|\
         Mit einem Teleskop kann man schon den Mond und die Planeten beobachten.|Es wurde ein Planet bei einem der Sterne entdeckt, aber nicht der Mond.",
        "das wird in dem mit und der den weil noch zu ist wir haben auch ein aus dass es für alle die sind am einem kann man schon wurde bei aber nicht",
        ["brot", "sterne"],
    ),
    (
        "Хлеб пекут в печи из муки и воды.|Пекарь месит тесто, потому что оно ещё очень сухое.|\
         Это тесто для того, чтобы у нас был свой хлеб.|Ночью на небе также видны звёзды и планеты.|\
         В телескоп можно увидеть луну, которая уже не так далеко.|Эти звёзды являются самыми яркими, но их планеты всё же темнее.",
        "в из и потому что оно ещё очень это для того чтобы у нас был свой на также можно которая уже не так эти но их всё же",
        ["хлеб", "звёзды"],
    ),
    (
        "रोटी आटे और पानी से बनती है।|माँ ने आटा गूँथा क्योंकि वह बहुत सूखा था।|हम सब के लिए रोटी तवे पर सेंकी जाती है।|\
         रात में आकाश में तारे दिखाई देते हैं।|दूरबीन से चाँद और ग्रह भी देखे जा सकते हैं।|ये तारे उस ग्रह की तुलना में चमकीले हैं लेकिन चाँद नहीं।",
        "और से है ने क्योंकि वह बहुत था हम सब के लिए पर जाती में हैं भी जा सकते ये उस की लेकिन नहीं",
        ["रोटी", "तारे"],
    ),
    (
        "面包是用面粉和酵母在烤箱里做的。|因为面团太干了，所以他加了一些牛奶。|我们也为大家做了一个面包。|\
         晚上可以在天空中看到很多星星。|用望远镜就能观察月亮和行星。|这些星星比那个行星更亮，但是没有月亮亮。",
        "是 用 和 在 里 的 因为 太 了 所以 他 一些 我们 也 为 大家 一个 可以 中 很多 就 能 这些 比 那个 更 但是 没有",
        ["面包", "星星"],
    ),
    (
        "パンは小麦粉と酵母からオーブンで作られます。|生地が乾いていたので、彼は牛乳を加えました。|私たちもみんなのためにパンを焼いています。|\
         夜には空にたくさんの星が見えるのです。|望遠鏡を使うと月や惑星を観察することができます。|この星はその惑星よりも明るいですが、月ほどではありません。",
        "は と から で ます が て い た ので 彼 を まし 私 たち も の ため に です や する こと でき この その より ほど では あり ませ ん られ",
        ["パン", "惑星"],
    ),
];

#[test]
fn english_terms_do_not_hide_a_language_with_its_own_script() {
    let desk = Desk::new();
    let line = |sentence| {
        format!("{sentence} The internationalization configuration documentation infrastructure\n")
    };
    desk.write(
        "d.txt",
        String::from_iter(SAMPLES[4].0.split('|').map(line)),
    );
    let words = desk.vocabulary("d.txt");
    assert_eq!(
        ["惑星", "ます", "the"].map(|word| words.iter().any(|known| known == word)),
        [true, false, false]
    );
}

#[test]
fn top_words_are_content_words() {
    let desk = Desk::new();
    for (sentences, small, wanted) in SAMPLES {
        let sentences = Vec::from_iter(sentences.split('|'));
        // No word is then in over half of the documents, so only the stop list can remove one.
        desk.write(
            "d.txt",
            String::from_iter((0..12).map(|at| format!("{}\n", sentences[at % 6]))),
        );
        desk.run("train lda d.txt -o m.slm");
        let topics = desk.json("topics m.slm");
        let top = Vec::from_iter(
            topics
                .iter()
                .flat_map(|topic| topic["words"].as_array().unwrap())
                .map(|word| word.as_str().unwrap()),
        );
        let shown = Vec::from_iter(small.split(' ').filter(|word| top.contains(word)));
        assert!(
            shown.is_empty() && wanted.iter().all(|word| top.contains(word)),
            "{shown:?} in {top:?}"
        );
    }
}
