//! Hints to the processor and the system about memory that is used at random. None changes a value.

/// Asks for `values[index]` to be cached. The index may be out of range.
#[inline(always)]
pub(crate) fn prefetch<T>(values: &[T], index: usize) {
    prefetch_line(values.as_ptr().wrapping_add(index));
}

#[inline(always)]
fn prefetch_line<T>(address: *const T) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: a prefetch accesses nothing and cannot fault, and every x86-64 processor has it.
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T0>(address.cast());
    }
    #[cfg(target_arch = "aarch64")]
    // SAFETY: a prefetch accesses nothing and cannot fault, and every AArch64 processor has it.
    unsafe {
        std::arch::asm!("prfm pldl1keep, [{}]", in(reg) address, options(nostack, readonly, preserves_flags));
    }
    let _ = address;
}

/// Also takes the line from other cores' caches, which a write would otherwise have to wait for.
#[inline(always)]
pub(crate) fn prefetch_to_write<T>(address: *const T) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: it accesses nothing and cannot fault. A processor that lacks it does nothing.
    unsafe {
        std::arch::asm!("prefetchw [{}]", in(reg) address, options(nostack, readonly, preserves_flags));
    }
    #[cfg(target_arch = "aarch64")]
    // SAFETY: a prefetch accesses nothing and cannot fault, and every AArch64 processor has it.
    unsafe {
        std::arch::asm!("prfm pstl1keep, [{}]", in(reg) address, options(nostack, readonly, preserves_flags));
    }
    let _ = address;
}

/// Where some values lie, or lay. It borrows nothing, since it is only for hints.
#[derive(Clone, Copy, Default)]
pub(crate) struct Lines {
    first: usize,
    end: usize,
}

impl Lines {
    const BYTES: usize = 64;

    #[inline(always)]
    pub fn of<T: ?Sized>(values: &T) -> Self {
        let start = std::ptr::from_ref(values).addr();
        Self {
            first: start / Self::BYTES,
            end: (start + size_of_val(values)).div_ceil(Self::BYTES),
        }
    }

    #[inline(always)]
    pub fn prefetch(self) {
        self.addresses().for_each(prefetch_line);
    }

    /// Takes them back from other cores that have read them, before they are written again.
    #[inline(always)]
    pub fn claim(self) {
        self.addresses().for_each(prefetch_to_write);
    }

    #[inline(always)]
    fn addresses(self) -> impl Iterator<Item = *const u8> {
        (self.first..self.end).map(|line| std::ptr::without_provenance(line * Self::BYTES))
    }
}

/// Collects a long list into huge pages, since getting small ones takes longer than filling them.
pub(crate) fn in_huge_pages<T>(items: impl ExactSizeIterator<Item = T>) -> Vec<T> {
    let mut all = Vec::with_capacity(items.len());
    ask_for_huge_pages(all.spare_capacity_mut());
    all.extend(items);
    all
}

/// With small pages, nearly every row of a large table would miss the TLB.
pub(crate) fn ask_for_huge_pages<T>(untouched: &mut [T]) {
    const HUGE_PAGE: usize = 2 << 20;
    let start = untouched.as_mut_ptr().cast::<u8>();
    let skipped = start.align_offset(HUGE_PAGE);
    if let Some(_len @ HUGE_PAGE..) = size_of_val(untouched).checked_sub(skipped) {
        #[cfg(target_os = "linux")]
        // SAFETY: the range is ours, and this advice changes none of its bytes. A refusal is harmless.
        unsafe {
            libc::madvise(start.add(skipped).cast(), _len, libc::MADV_HUGEPAGE);
        }
    }
}
