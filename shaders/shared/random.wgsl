// Counter-based random numbers. Twin: src/compute/random.rs.

fn mix_bits(value: u32) -> u32 {
    var x = (value ^ (value >> 16u)) * 0x85ebca6bu;
    x = (x ^ (x >> 13u)) * 0xc2b2ae35u;
    return x ^ (x >> 16u);
}

fn random_at(key: vec2<u32>, position: u32) -> u32 {
    return mix_bits(mix_bits(position ^ key.x) + key.y);
}

// The key for positions from era x 2^32 on.
fn key_in_era(key: vec2<u32>, era: u32) -> vec2<u32> {
    return vec2(key.x, key.y + mix_bits(era));
}

fn another(random: u32) -> u32 {
    return mix_bits(random + 0x9e3779b9u);
}

// The high half of random * bound, from 16-bit parts, since core WGSL has no u64.
fn below(random: u32, bound: u32) -> u32 {
    let a = vec2(random & 0xffffu, random >> 16u);
    let b = vec2(bound & 0xffffu, bound >> 16u);
    let first = a.y * b.x + ((a.x * b.x) >> 16u);
    let second = a.x * b.y + (first & 0xffffu);
    return a.y * b.y + (first >> 16u) + (second >> 16u);
}
