// Runs last in every submission, so that the host can tell whether each ran to its end.
//
// Dispatch: one invocation.

@group(0) @binding(0) var<storage, read_write> finished: u32;

@compute @workgroup_size(1)
fn main() {
    finished += 1u;
}
