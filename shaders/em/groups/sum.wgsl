// Each group's counts in each topic, summed over a tile's words.
//
// Dispatch: an invocation for each group, vector of four topics and stripe. A stripe is every `stripes`-th word.
// Writes:   a table like the statistics, with a row for each group.
// Twin:     src/models/em/groups.rs, `sum_by_group`.

fn run(grid: Grid) {
    let of_word = settings.groups * DEPTH;
    for (var item = global_index(grid); item < settings.stripes * of_word; item += invocations(grid)) {
        let group = item % of_word / DEPTH;
        let vector = item % DEPTH;
        var sums = Fixed();
        for (var word = item / of_word; word < settings.words; word += settings.stripes) {
            sums = add_fixed(sums, cells[cell_at(word, group, vector)] * settings.scale);
        }
        add_to_topics(group, vector, sums);
    }
}
