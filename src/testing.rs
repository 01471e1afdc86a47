//! What this package's own tests and benchmarks need beyond the public interface: faulty and
//! limited adapters, kernels one by one, and parts that are checked against other tools.
