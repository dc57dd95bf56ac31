//! One number across the whole GPU.

mod algorithms;
