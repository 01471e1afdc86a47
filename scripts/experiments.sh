#!/usr/bin/env bash
# Reruns the experiments of docs/experiments.md, and prints its tables.
#
#   scripts/experiments.sh DATA [EXPERIMENT]...
#
# DATA holds the corpora that the page lists. SEMLAT names the binary, and SEEDS the seeds to average over.
# shellcheck disable=SC2086  # Options are kept in strings, to be split at their spaces.
set -euo pipefail
shopt -s inherit_errexit

data=$(cd "${1:?give the folder of the corpora}" && pwd)
shift
binary=$(realpath "$(command -v "${SEMLAT:-semlat}")")
seeds=${SEEDS:-1 2 3 4 5}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

semlat() { "$binary" "$@" --quiet; }

# Prints the named columns of a TSV file with a header.
pick() {
    awk -F'\t' -v names="$2" 'NR == 1 { n = split(names, wanted, " "); for (i = 1; i <= NF; i++) at[$i] = i; next }
        { line = ""; for (i = 1; i <= n; i++) line = line (i > 1 ? "\t" : "") $at[wanted[i]]; print line }' "$1"
}

# Prints a table row: a label, and the mean of each column of standard input.
mean_row() {
    awk -v label="$1" '{ for (i = 1; i <= NF; i++) sum[i] += $i; columns = NF }
        END { if (!NR) exit 1; printf "| %s |", label; for (i = 1; i <= columns; i++) printf " %.3f |", sum[i] / NR; print "" }'
}

heading() {
    printf '\n|'
    printf ' %s |' "$@"
    printf '\n| --- |'
    printf '%.0s ---: |' "${@:2}"
    echo
}

GROUPS_USED=rec.motorcycles,rec.autos,talk.religion.misc,talk.politics.mideast,comp.sys.ibm.pc.hardware
ONLINE="--method online --alpha 0.01 --beta 0.005 --fixed-priors --batch-size 300 --iterations 2 --max-words 17000"
METHODS=("LDA, published" "LDA, defaults" "CBOW, published" "CBOW, defaults" "TF-IDF, defaults")

prepare() {
    case $1 in
    news)
        mkdir -p news
        for part in train test; do
            semlat prepare "$data/20newsgroups/$part-stripped.jsonl.gz" --where label=$GROUPS_USED -o news/$part.slc
        done
        ;;
    fake) semlat split "$data/fake-news/mcintire.jsonl.gz" --dedupe --holdout 0.2 -o fake ;;
    satire) semlat split "$data/fake-news/horne-adali.jsonl.gz" --where label=satire,fake --dedupe --holdout 0.3 -o satire ;;
    esac >/dev/null
}

# Trains a method on a corpus unless that is done, and prints the model with the options that score by it.
model() {
    local corpus=$1 method=$2 seed=$3 topics=${4:-100} words=--lemmatize least=30 training scoring=
    if [ "$corpus" = news ]; then words=--stem least=20; fi
    case $method in
    "HDP, defaults") training=hdp scoring="--metric jensen-shannon" ;;
    "LDA, published") training="lda --topics $topics --min-tokens $least $ONLINE $words --strip-accents" scoring="--metric jensen-shannon" ;;
    "LDA, defaults") training="lda --topics $topics" scoring="--metric jensen-shannon" ;;
    "CBOW, published") training="word2vec --method cbow --epochs 5 --language en $words --strip-accents" scoring="--metric soft-cosine --word-neighbors 100" ;;
    "CBOW, defaults") training="word2vec --method cbow" scoring="--metric soft-cosine" ;;
    "TF-IDF, defaults") training=tfidf ;;
    esac
    local file="$corpus/${method//[ ,]/}-$topics-$seed.slm"
    [ -f "$file" ] || semlat train $training "$corpus/train.slc" --seed "$seed" -o "$file" >/dev/null
    echo "$file $corpus/test.slc --reference $corpus/train.slc --min-tokens $least $scoring"
}

retrieval() {
    heading "Mean average precision" MED Cranfield CISI
    local options name
    for options in tfidf "tfidf --stem" "tfidf --lemmatize" "tfidf --stem --ngrams 2" bm25 "bm25 --stem" "lsa --weighting tfidf" lsa lda word2vec; do
        for name in med cranfield cisi; do
            semlat train $options "$data/$name/docs.jsonl.gz" -o search.slm >/dev/null
            semlat evaluate search.slm "$data/$name/docs.jsonl.gz" --queries "$data/$name/queries.jsonl" --qrels "$data/$name/qrels.txt" -o scores.tsv
            pick scores.tsv map
        done | paste -s | mean_row "\`train $options\`"
    done
}

# The Kolmogorov-Smirnov statistic between the reference's own group and another.
distance() {
    semlat compare $1 --index median --reference-where "label=$2" --where "label=$2,$3" -o pair.tsv
    pick pair.tsv ks
}

distances() {
    prepare news
    heading Method "Motorcycles: autos" "Motorcycles: politics" "Hardware: religion"
    local method seed scoring
    for method in "${METHODS[@]}"; do
        for seed in $seeds; do
            scoring=$(model news "$method" "$seed")
            {
                distance "$scoring" rec.motorcycles rec.autos
                distance "$scoring" rec.motorcycles talk.politics.mideast
                distance "$scoring" comp.sys.ibm.pc.hardware talk.religion.misc
            } | paste -s
        done | mean_row "$method"
    done
}

# The filter's figures for a model, the relevant label, and more options.
filter() {
    semlat relevance $1 --relevant-label "$2" ${3:-} --summary summary.tsv -o scores.tsv 2>warnings.txt || { cat warnings.txt >&2 && exit 1; }
    pick summary.tsv "auc recall others_discarded discardable"
}

filter_table() {
    local corpus=$1 label=$2 title=$3 options=$4 method seed scoring
    heading "$title" AUC Recall "Others discarded" "Discardable"
    for method in "${METHODS[@]}"; do
        for seed in $seeds; do
            scoring=$(model "$corpus" "$method" "$seed")
            filter "$scoring" "$label" "$options"
        done | mean_row "$method"
    done
}

# One more row: a model that has seen the test posts too, though not their labels.
together() {
    local seed
    cat "$data"/20newsgroups/{train,test}-stripped.jsonl.gz >both.jsonl.gz
    for seed in $seeds; do
        semlat train lda both.jsonl.gz --where label=$GROUPS_USED --topics 100 --seed "$seed" -o both.slm >/dev/null
        filter "both.slm news/test.slc --reference news/train.slc --min-tokens 20" rec.motorcycles "--reference-where label=rec.motorcycles"
    done | mean_row "LDA, defaults, trained on both parts"
}

relevance() {
    prepare news
    prepare fake
    filter_table news rec.motorcycles "Motorcycles, median" "--reference-where label=rec.motorcycles --index median"
    together
    filter_table news rec.motorcycles "Motorcycles, nearest 10" "--reference-where label=rec.motorcycles --nearest 10"
    filter_table fake real "Reliable news, median over all training articles" "--index median"
    filter_table fake real "Reliable news, median over the reliable ones" "--reference-where label=real --index median"
    filter_table fake real "Reliable news, nearest 10 of the reliable ones" "--reference-where label=real --nearest 10"
}

# The satire filter's figures and the coherence, for a method and any number of topics, with a line for each seed.
satire_filter() {
    local seed scoring
    for seed in $seeds; do
        scoring=$(model satire "$1" "$seed" "${2:-}")
        semlat evaluate "${scoring%% *}" satire/train.slc --scores coherence -o coherence.tsv
        { filter "$scoring" satire "--reference-where label=satire" && pick coherence.tsv umass; } | paste -s
    done
}

topics() {
    prepare satire
    heading "Topics" AUC Recall "Others discarded" "Discardable" UMass
    local method size seed scoring found
    for method in "LDA, published" "LDA, defaults"; do
        for size in 50 100 200 250 300; do
            satire_filter "$method" "$size" | mean_row "$size, ${method#LDA, }"
        done
    done
    found=$(for seed in $seeds; do
        scoring=$(model satire "HDP, defaults" "$seed")
        semlat topics "${scoring%% *}" --json | wc -l
    done | sort -n | sed -n '1p;$p' | paste -s | sed 's/\t/ to /')
    satire_filter "HDP, defaults" | mean_row "$found, found by HDP"
}

classification() {
    heading "Macro F1" "Five groups" "Five groups, stripped" "Fake news"
    local options posts seed bigrams="--weighting tfidf --ngrams 2 --max-df 0.5 --min-df 2"
    for options in "nb $bigrams --smoothing 0.01" "svm $bigrams" nb "nb --method bayesian" svm; do
        for seed in $seeds; do
            {
                for posts in "" -stripped; do
                    semlat train $options "$data/20newsgroups/train$posts.jsonl.gz" --where label=$GROUPS_USED --seed "$seed" -o classes.slm >/dev/null
                    semlat evaluate classes.slm "$data/20newsgroups/test$posts.jsonl.gz" --where label=$GROUPS_USED -o scores.tsv
                    pick scores.tsv macro_f1
                done
                semlat split "$data/fake-news/mcintire.jsonl.gz" --dedupe --seed "$seed" -o tenth >/dev/null
                semlat train $options tenth/train.slc -o classes.slm >/dev/null
                semlat evaluate classes.slm tenth/test.slc -o scores.tsv
                pick scores.tsv macro_f1
            } | paste -s
        done | mean_row "\`train ${options/$bigrams/BIGRAMS}\`"
    done
}

authorship() {
    semlat prepare "$data/novels/novels.jsonl.gz" --label-column author --pieces 100 -o novels.slc
    local terms="--stem --stop-words none --max-df 1 --max-words 4731 --weighting count" held apart kind seed
    heading "Accuracy of an SVM, by features" 10 20 50 100 200
    for held in pieces books; do
        apart=$([ $held = books ] || echo --split-pieces)
        for kind in pca lsa; do
            for seed in $seeds; do
                semlat select $kind novels.slc $terms --dimensions 10,20,50,100,200 --holdout 0.1 $apart --seed "$seed" -o sizes.tsv
                pick sizes.tsv accuracy | paste -s
            done | mean_row "${kind^^}, $held held out"
        done
    done
    heading "Accuracy on all the terms" "Pieces held out" "Books held out"
    for kind in "nb $terms --smoothing 1" svm; do
        for seed in $seeds; do
            for apart in --split-pieces ""; do
                semlat split novels.slc $apart --seed "$seed" -o authors >/dev/null
                semlat train $kind authors/train.slc -o authors.slm >/dev/null
                semlat evaluate authors.slm authors/test.slc -o scores.tsv
                pick scores.tsv accuracy
            done | paste -s
        done | mean_row "\`train ${kind/$terms/TERMS}\`"
    done
}

# For each seeded group, prints the part of its posts whose largest topic is the seeded one.
led() {
    awk -F'\t' 'BEGIN { split("sci.space rec.sport.hockey sci.crypt", groups, " ") }
        NR == 1 { for (i = NF; i; i--) { if ($i == "label") label = i; if ($i ~ /^topic_/) first = i }; next }
        { top = first; for (i = first; i <= NF; i++) if ($i > $top) top = i; posts[$label]++; wins[$label] += groups[top - first + 1] == $label }
        END { for (g = 1; g <= 3; g++) printf "%s ", wins[groups[g]] / posts[groups[g]]; print "" }' "$1"
}

guided() {
    printf 'space: space nasa orbit\nhockey: hockey nhl team\nencryption: encryption key clipper\n' >seeds.txt
    heading "Posts led by their seeded topic" sci.space rec.sport.hockey sci.crypt
    for posts in train train-stripped; do
        semlat prepare "$data/20newsgroups/$posts.jsonl.gz" -o posts.slc >/dev/null
        for options in "--topics 20" "--topics 20 --method variational" "--topics 50"; do
            for seed in $seeds; do
                semlat train lda posts.slc $options --seed-words seeds.txt --seed "$seed" -o guided.slm >/dev/null
                semlat transform guided.slm posts.slc --keep-columns label -o shares.tsv
                led shares.tsv
            done | mean_row "\`$posts\`, \`$options\`"
        done
    done
}

[ $# -gt 0 ] || set -- retrieval classification authorship distances relevance topics guided
for experiment in "$@"; do
    case $experiment in
    retrieval | classification | authorship | distances | relevance | topics | guided) "$experiment" ;;
    *) echo "there is no experiment called $experiment" >&2 && exit 2 ;;
    esac
done
