// NVRTC's interface over the script `compile`, which lies beside this library.
#include "driver.h"
#include <algorithm>
#include <csignal>
#include <cstring>
#include <dlfcn.h>
#include <fcntl.h>
#include <filesystem>
#include <fstream>
#include <map>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>
#include <vector>

namespace emulator {

namespace fs = std::filesystem;

enum class Status { SUCCESS = 0, INVALID_OPTION = 5, COMPILATION = 6, INTERNAL_ERROR = 11 };

#define NVRTC_CALL                                                                                           \
    if (compiler_call_fails(__func__)) return Status::INTERNAL_ERROR

constexpr int ARCHITECTURES[] = {75, 80, 86, 87, 88, 89, 90, 100, 103, 110, 120, 121};

struct Program {
    std::map<std::string, std::string> files;
    std::string log, image;
};

static fs::path script() {
    Dl_info self;
    dladdr(reinterpret_cast<void *>(script), &self);
    return fs::canonical(self.dli_fname).replace_filename("compile");
}

static std::string write_sources(const Program &program, const fs::path &parent = fs::temp_directory_path()) {
    std::string folder = parent / "cuda-emulator-XXXXXX";
    if (!mkdtemp(folder.data())) misuse("cannot create %s: %m", folder.c_str());
    for (auto &[name, text] : program.files) {
        fs::path path = fs::path(folder) / name;
        fs::create_directories(path.parent_path());
        std::ofstream(path) << text;
    }
    return folder;
}

static std::string read_and_close(int file) {
    std::string text(lseek(file, 0, SEEK_END), 0);
    if (pread(file, text.data(), text.size(), 0) < 0) misuse("cannot read the compiler's output: %m");
    close(file);
    return text;
}

// The command gets only PATH: g++ itself uses GMP, and must not meet a preloaded one.
static bool run(std::vector<std::string> command, std::string &output, std::string &errors) {
    std::vector<char *> arguments;
    for (std::string &word : command) arguments.push_back(word.data());
    arguments.push_back(nullptr);
    std::string path = std::string("PATH=") + (getenv("PATH") ?: "/usr/bin:/bin");
    char *environment[] = {path.data(), nullptr};

    int output_file = memfd_create("output", MFD_CLOEXEC), error_file = memfd_create("errors", MFD_CLOEXEC);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, output_file, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, error_file, STDERR_FILENO);
    pid_t child;
    int error = posix_spawn(&child, arguments[0], &actions, nullptr, arguments.data(), environment);
    if (error) misuse("cannot run %s: %s", arguments[0], strerror(error));
    posix_spawn_file_actions_destroy(&actions);
    TEMP_FAILURE_RETRY(waitpid(child, nullptr, 0));

    output = read_and_close(output_file);
    errors = read_and_close(error_file);
    return !output.empty();
}

// Tests that empty the library's cache again and again have the compiler's output kept in a folder.
static bool compile(Program &program, std::vector<std::string> command, std::string &object) {
    std::string input = std::to_string(SOURCES_CHECKSUM);
    for (auto &[name, text] : program.files) input += name + text;
    for (std::string &option : command) input += option;
    const char *folder = getenv("CUDA_EMULATOR_KEEP");
    std::string kept = folder ? fs::path(folder) / std::to_string(std::hash<std::string>()(input)) : "";
    if (int file = open(kept.c_str(), O_RDONLY | O_CLOEXEC); file >= 0)
        return object = read_and_close(file), true;

    command.insert(command.begin(), {script(), write_sources(program)});
    if (!run(command, object, program.log)) return false;
    if (folder) {
        std::string part = kept + "." + std::to_string(gettid());
        fs::create_directories(folder);
        if (std::ofstream(part) << object << std::flush) fs::rename(part, kept);
    }
    return true;
}

// The real one takes these signals over, and gives them back without their flags.
struct Compiling {
    sighandler_t interrupt = signal(SIGINT, SIG_IGN), terminate = signal(SIGTERM, SIG_IGN);

    ~Compiling() { signal(SIGINT, interrupt), signal(SIGTERM, terminate); }
};

EXPORT Status nvrtcVersion(int *major, int *minor) {
    NVRTC_CALL;
    *major = 13;
    *minor = 0;
    return Status::SUCCESS;
}

EXPORT Status nvrtcGetNumSupportedArchs(int *count) {
    NVRTC_CALL;
    *count = std::size(ARCHITECTURES);
    return Status::SUCCESS;
}

EXPORT Status nvrtcGetSupportedArchs(int *architectures) {
    NVRTC_CALL;
    memcpy(architectures, ARCHITECTURES, sizeof ARCHITECTURES);
    return Status::SUCCESS;
}

EXPORT Status nvrtcCreateProgram(Program **program, const char *source, const char *, int header_count,
                                 const char *const *headers, const char *const *header_names) {
    NVRTC_CALL;
    *program = new Program;
    (*program)->files["program.cu"] = source;
    for (int i = 0; i < header_count; i++) (*program)->files[header_names[i]] = headers[i];
    return Status::SUCCESS;
}

EXPORT Status nvrtcDestroyProgram(Program **program) {
    NVRTC_CALL;
    delete *program;
    *program = nullptr;
    return Status::SUCCESS;
}

EXPORT Status nvrtcCompileProgram(Program *program, int option_count, const char *const *options) {
    NVRTC_CALL;
    Compiling compiling;
    std::vector<std::string> command(options, options + option_count);
    if (const char *parent = getenv("CUDA_EMULATOR_SOURCES")) {
        std::ofstream listed(fs::path(write_sources(*program, parent)) / "options");
        for (std::string &option : command) listed << option << '\n';
    }
    for (std::string &option : command) {
        int architecture;
        if (sscanf(option.c_str(), "-arch=sm_%d", &architecture) == 1) {
            if (!std::count(std::begin(ARCHITECTURES), std::end(ARCHITECTURES), architecture))
                return Status::INVALID_OPTION;
            option = "-D__CUDA_ARCH__=" + std::to_string(architecture * 10);
        } else if (option == "-default-device" || option == "--device-int128") {
            option = "-fpermissive"; // NVRTC lets as much of C pass.
        } else if (option == "--minimal") {
            option = "-pipe"; // It too changes only how long a compile takes.
        } else if (option == "--fmad=false") {
            option = "-ffp-contract=off";
        } else if (option != "-w" && option.rfind("-D", 0) != 0 && option.rfind("-std=", 0) != 0) {
            misuse("NVRTC's option %s is not emulated", option.c_str());
        }
    }
    const char *rejected = getenv("CUDA_EMULATOR_REJECT");
    if (rejected && program->files["program.cu"].find(rejected) != std::string::npos)
        return Status::COMPILATION;
    // A test that fails may never make the file.
    const char *gate = getenv("CUDA_EMULATOR_COMPILE_AFTER"), *held = getenv("CUDA_EMULATOR_HOLD_ONLY");
    if (held && program->files["program.cu"].find(held) == std::string::npos) gate = nullptr;
    for (int wait = 0; gate && !fs::exists(gate) && wait < 60'000; wait++) usleep(10'000);
    std::string object;
    if (!compile(*program, command, object)) return Status::COMPILATION;
    ImageHeader header{ImageHeader::MAGIC, object.size()};
    program->image = std::string(reinterpret_cast<char *>(&header), sizeof header) + object;
    return Status::SUCCESS;
}

EXPORT Status nvrtcGetProgramLogSize(Program *program, size_t *bytes) {
    NVRTC_CALL;
    *bytes = program->log.size() + 1;
    return Status::SUCCESS;
}

EXPORT Status nvrtcGetProgramLog(Program *program, char *log) {
    NVRTC_CALL;
    strcpy(log, program->log.c_str());
    return Status::SUCCESS;
}

EXPORT Status nvrtcGetCUBINSize(Program *program, size_t *bytes) {
    NVRTC_CALL;
    *bytes = program->image.size();
    return Status::SUCCESS;
}

EXPORT Status nvrtcGetCUBIN(Program *program, char *image) {
    NVRTC_CALL;
    program->image.copy(image, program->image.size());
    return Status::SUCCESS;
}

EXPORT const char *nvrtcGetErrorString(Status status) {
    switch (status) {
    case Status::SUCCESS:
        return "NVRTC_SUCCESS";
    case Status::INVALID_OPTION:
        return "NVRTC_ERROR_INVALID_OPTION";
    case Status::COMPILATION:
        return "NVRTC_ERROR_COMPILATION";
    default:
        return "NVRTC_ERROR_INTERNAL_ERROR";
    }
}

} // namespace emulator
