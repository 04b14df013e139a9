#include "drivers/cpu/routine.h"

#include "drivers/cpu/code_memory.h"
#include "drivers/cpu/llvm/plugin.h"
#include "drivers/cpu/simd/halve.h"
#include "drivers/cpu/simd/interpreter.h"
#include "drivers/cpu/simd/optimize.h"
#include "drivers/cpu/simd/text.h"
#include "drivers/cpu/simd/validate.h"
#include "drivers/cpu/x86/compile.h"
#include "drivers/cpu/x86/cpu_features.h"
#include "util/log.h"
#include "util/options.h"
#include "util/private_library.h"

#include <cstdio>
#include <cstdlib>
#include <fcntl.h>
#include <unistd.h>

namespace tepui::cpu {

namespace {

using simd::kFrameAlignment;
using simd::kMaxLanes;

constexpr unsigned kAvx2Lanes = 8;
// Routines also run on the application's threads, whose stacks may be small.
constexpr size_t kMaxStackFrame = size_t{32} << 10;

bool uses_avx512() {
    static const bool uses = default_engine() == Engine::MachineCode && !debug(Debug::Avx2) &&
                             x86::missing_features(kMaxLanes).empty();
    return uses;
}

// Calls `body` with aligned bytes that last as long as the call.
template <typename Body>
void with_frame(size_t bytes, Body body) {
    if (bytes <= kMaxStackFrame)
        return body(static_cast<std::byte*>(__builtin_alloca_with_align(bytes, kFrameAlignment * 8)));
    void* frame = std::aligned_alloc(kFrameAlignment, bytes);
    if (!frame)
        return log_message("out of memory for a shader's %zu bytes, so it does not run", bytes);
    body(static_cast<std::byte*>(frame));
    std::free(frame);
}

void dump_code(const MachineCode& code, const void* entry, const std::string& name) {
    log_message("code of %s at %p:\n%s", name.c_str(), entry, cpu::print(code).c_str());
}

void name_for_perf(const void* entry, size_t size, const std::string& name) {
    const std::string path = strprintf("/tmp/perf-%d.map", getpid());
    const int file =
        open(path.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC | O_NOFOLLOW, S_IRUSR | S_IWUSR);
    if (file < 0)
        return log_message("cannot open %s", path.c_str());
    dprintf(file, "%zx %zx %s\n", reinterpret_cast<uintptr_t>(entry), size, name.c_str());
    close(file);
}

class NativeRoutine final : public Routine {
public:
    NativeRoutine(const MachineCode& code, uint32_t frame_bytes, const std::string& name)
        : memory_(code.bytes), code_(memory_.address() + code.entry), code_bytes_(code.instructions().size()),
          spill_bytes_(code.spill_bytes), frame_bytes_(frame_bytes) {
        entry_ = enter;
        if (debug(Debug::Code))
            dump_code(code, code_, name);
        if (debug(Debug::Perf))
            name_for_perf(code_, code.instructions().size(), name);
    }

    std::string listing() const override { return cpu::print({{code_, code_ + code_bytes_}}); }

private:
    static void enter(const void* argument, const Routine* routine) {
        const auto& self = *static_cast<const NativeRoutine*>(routine);
        const auto code =
            reinterpret_cast<void (*)(const void*, std::byte*)>(const_cast<uint8_t*>(self.code_));
        with_frame(self.spill_bytes_ + self.frame_bytes_,
                   [&](std::byte* frame) { code(argument, frame + self.spill_bytes_); });
    }

    CodeMemory memory_;
    const uint8_t* code_;
    size_t code_bytes_;
    size_t spill_bytes_;
    size_t frame_bytes_;
};

class InterpretedRoutine final : public Routine {
public:
    explicit InterpretedRoutine(const simd::Function& function) : function_(function) { entry_ = enter; }

    std::string listing() const override { return simd::print(function_); }

private:
    static void enter(const void* argument, const Routine* routine) {
        const simd::Function& function = static_cast<const InterpretedRoutine*>(routine)->function_;
        with_frame(function.frame_bytes,
                   [&](std::byte* frame) { simd::interpret(function, argument, frame); });
    }

    simd::Function function_;
};

void check(const simd::Function& function, const std::string& name, const char* when) {
    if (!debug(Debug::Validate))
        return;
    if (const std::string error = simd::validate(function); !error.empty())
        internal_error("%s is invalid %s: %s", name.c_str(), when, error.c_str());
}

const LlvmPlugin* load_llvm(std::string& reason) {
    return static_cast<const LlvmPlugin*>(load_private_library("llvm", "tepui_plugin", reason));
}

Ref<Routine> make_with_llvm(const simd::Function& function, const std::string& name) {
    std::string error;
    const LlvmPlugin* llvm = load_llvm(error);
    if (const std::optional<MachineCode> code = llvm ? llvm->compile(function, error) : std::nullopt)
        return make_ref<NativeRoutine>(*code, function.frame_bytes, name);
    log_message("%s is interpreted, which is slow, because LLVM gives no code: %s", name.c_str(),
                error.c_str());
    return make_ref<InterpretedRoutine>(function);
}

} // namespace

Engine default_engine() {
    static const bool has_own = !debug(Debug::Llvm) && x86::missing_features(kAvx2Lanes).empty();
    return has_own ? Engine::MachineCode : Engine::Llvm;
}

std::string missing_for(Engine engine, unsigned lanes) {
    std::string missing;
    if (engine == Engine::Llvm)
        load_llvm(missing);
    return engine == Engine::MachineCode ? x86::missing_features(lanes) : missing;
}

unsigned vector_lanes() {
    const bool asks_for_16 = !debug(Debug::Avx2) && (debug(Debug::Avx512) || debug(Debug::Interpret16));
    return uses_avx512() || asks_for_16 ? kMaxLanes : kAvx2Lanes;
}

Ref<Routine> make_routine(const simd::Function& function, Engine engine, const std::string& name) {
    if (engine == Engine::Interpreter)
        return make_ref<InterpretedRoutine>(function);
    if (engine == Engine::Llvm)
        return make_with_llvm(function, name);
    return make_ref<NativeRoutine>(x86::compile(function), function.frame_bytes, name);
}

Ref<Routine> compile_routine(simd::Builder& builder, const std::string& name) {
    simd::Function& function = builder.finish();
    check(function, name, "as built");
    simd::optimize(function);
    const bool interpreted = debug(Debug::Interpret16) || function.lanes < kAvx2Lanes;
    const Engine engine = interpreted ? Engine::Interpreter : default_engine();
    if (function.lanes == kMaxLanes && engine == Engine::MachineCode && !uses_avx512())
        function = simd::halve(function);
    check(function, name, "after optimisation");
    if (debug(Debug::Simd))
        log_message("SIMD IR of %s:\n%s", name.c_str(), simd::print(function).c_str());
    return make_routine(function, engine, name);
}

} // namespace tepui::cpu
