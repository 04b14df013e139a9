// Usage: fuzzer --target=NAME [LIBFUZZER_ARGUMENT...]
//        fuzzer --target=NAME --derive FOLDER GLSL_SEED...
// In a build without libFuzzer, it runs the target once on each file that it is given.

#include "fuzz/targets.h"
#include "util/log.h"
#include "util/text.h"

#include <cstdio>
#include <cstdlib>
#include <sysexits.h>

using namespace tepui;

namespace {

const fuzz::Target* target;

std::vector<uint8_t> read_input(const char* path) {
    const std::string text = read_text_file(path).value();
    return {text.begin(), text.end()};
}

void derive_seeds(const char* folder, std::span<char*> paths) {
    for (size_t index = 0; target->derive && index < paths.size(); ++index) {
        const std::vector<uint8_t> seed = target->derive(read_input(paths[index]));
        if (FILE* file =
                seed.empty() ? nullptr : std::fopen(strprintf("%s/%zu", folder, index).c_str(), "wb")) {
            std::fwrite(seed.data(), 1, seed.size(), file);
            std::fclose(file);
        }
    }
}

} // namespace

extern "C" int LLVMFuzzerInitialize(int* count, char*** pointer) {
    const std::span<char*> arguments(*pointer, *count);
    for (const fuzz::Target& each : fuzz::targets()) {
        if (arguments.size() > 1 && arguments[1] == "--target=" + std::string(each.name))
            target = &each;
    }
    if (!target) {
        log_message("the first argument must be --target=NAME");
        std::exit(EX_USAGE);
    }
    if (arguments.size() > 3 && arguments[2] == std::string_view("--derive")) {
        derive_seeds(arguments[3], arguments.subspan(4));
        std::exit(EX_OK);
    }
    return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
    target->run({data, size});
    return 0;
}

#ifdef TEPUI_LIBFUZZER
extern "C" size_t LLVMFuzzerMutate(uint8_t* data, size_t size, size_t room);

extern "C" size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t room, unsigned seed) {
    constexpr unsigned kPlainOneIn = 8;
    return target->mutate && seed % kPlainOneIn ? target->mutate(data, size, room, seed)
                                                : LLVMFuzzerMutate(data, size, room);
}
#else
int main(int count, char** arguments) {
    LLVMFuzzerInitialize(&count, &arguments);
    for (const char* path : std::span(arguments, count).subspan(2)) {
        std::fprintf(stderr, "Running: %s\n", path);
        target->run(read_input(path));
    }
}
#endif
