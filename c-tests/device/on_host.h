// As much of CUDA's run-time library as own_kernel.cu needs, for threads that never wait for each other. The
// emulator's device memory is the host's.

#include <cmath>
#include <csetjmp>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#define EMULATOR_HAS_LIBC
#include "../../tests/emulator/device/builtins.h"

uint3 threadIdx, blockIdx, blockDim, gridDim;

enum cudaError_t { cudaSuccess, cudaErrorAssert = 710 };
enum { cudaMemcpyDefault };

static std::jmp_buf thread_end;
static cudaError_t launch_error;

void emulator::exit_thread() { std::longjmp(thread_end, 1); }

extern "C" void __assert_fail(const char *text, const char *, unsigned, const char *) noexcept {
    std::fprintf(stderr, "Assertion `%s` failed.\n", text);
    launch_error = cudaErrorAssert;
    emulator::exit_thread();
}

void emulator::misuse(const char *format, ...) { std::puts(format), std::abort(); }

template <class Kernel, class... Arguments>
void launch(Kernel kernel, unsigned blocks, unsigned threads, Arguments... arguments) {
    gridDim.x = blocks, blockDim.x = threads;
    for (blockIdx.x = 0; blockIdx.x < blocks; blockIdx.x++)
        for (threadIdx.x = 0; threadIdx.x < threads; threadIdx.x++)
            if (!setjmp(thread_end)) kernel(arguments...);
}

inline cudaError_t cudaStreamSynchronize(void *) { return launch_error; }
inline cudaError_t cudaMalloc(void **start, size_t bytes) { return *start = std::malloc(bytes), cudaSuccess; }
inline cudaError_t cudaFree(void *start) { return std::free(start), cudaSuccess; }
inline cudaError_t cudaMemset(void *start, int byte, size_t bytes) {
    return std::memset(start, byte, bytes), cudaSuccess;
}

inline cudaError_t cudaMemcpy2D(void *to, size_t to_pitch, const void *from, size_t from_pitch, size_t bytes,
                                size_t rows, int) {
    for (size_t row = 0; row < rows; row++)
        std::memcpy(static_cast<char *>(to) + row * to_pitch,
                    static_cast<const char *>(from) + row * from_pitch, bytes);
    return launch_error;
}

inline cudaError_t cudaMemcpy(void *to, const void *from, size_t bytes, int kind) {
    return cudaMemcpy2D(to, 0, from, 0, bytes, 1, kind);
}
