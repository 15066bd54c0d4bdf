//! Makes resident memory follow what the solver holds.

/// Has glibc give every large block back to the system when it is freed.
///
/// Left alone, it raises its idea of large to the largest block freed so far, up to 32 MB, and
/// keeps smaller ones. A solve that drops one array for another then holds half as much again.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[allow(unsafe_code)]
pub fn return_large_blocks() {
    use std::ffi::c_int;

    const M_MMAP_THRESHOLD: c_int = -3;
    /// It is the value that glibc starts with. Setting it keeps it there.
    const LARGE_BYTES: c_int = 128 << 10;

    // SAFETY: this is the signature in glibc's `malloc.h`, and the function checks its arguments.
    unsafe extern "C" {
        safe fn mallopt(parameter: c_int, value: c_int) -> c_int;
    }
    mallopt(M_MMAP_THRESHOLD, LARGE_BYTES);
}

/// Other allocators are left as they are.
#[cfg(not(all(target_os = "linux", target_env = "gnu")))]
pub fn return_large_blocks() {}
