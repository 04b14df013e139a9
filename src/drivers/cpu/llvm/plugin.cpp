#include "drivers/cpu/llvm/plugin.h"

#include "drivers/cpu/llvm/link.h"
#include "drivers/cpu/llvm/translator.h"
#include "util/float_mode.h"
#include "util/options.h"

#include <llvm-c/Analysis.h>
#include <llvm-c/Target.h>
#include <llvm-c/TargetMachine.h>

namespace tepui::cpu::llvm {

namespace {

using Message = Owner<char*, LLVMDisposeMessage>;

struct Cpu {
    const char* triple;
    std::string name;
    std::string features;
    LLVMCodeModel model;
    Abilities abilities;
};

Cpu find_cpu() {
    LLVMInitializeNativeTarget();
    LLVMInitializeNativeAsmPrinter();
#ifdef __aarch64__
    // The tiny model reaches constants without pages, so the code can lie anywhere.
    return {"aarch64-linux-gnu", "generic", "+neon", LLVMCodeModelTiny, {ByteShuffle::Neon, true}};
#else
    constexpr const char* kTriple = "x86_64-linux-gnu";
    const std::string features = Message(LLVMGetHostCPUFeatures()).get();
    const auto has = [&](const char* feature) { return (features + ',').find(feature) != std::string::npos; };
    // Such a CPU comes here to stand for those that need LLVM.
    if (has("+avx2,"))
        return {kTriple, "x86-64-v2", "", LLVMCodeModelSmall, {ByteShuffle::Ssse3, false}};
    const ByteShuffle shuffle = has("+ssse3,") ? ByteShuffle::Ssse3 : ByteShuffle::None;
    return {kTriple, "x86-64", features, LLVMCodeModelSmall, {shuffle, has("+fma,")}};
#endif
}

// The SIMD IR has been optimised, so only LLVM's code generator runs.
std::optional<MachineCode> compile(const simd::Function& function, std::string& error) {
    const DefaultFloatMode float_mode;
    static const Cpu& cpu = *new Cpu(find_cpu());
    LLVMTargetRef target = nullptr;
    LLVMGetTargetFromTriple(cpu.triple, &target, nullptr);
    const Owner<LLVMTargetMachineRef, LLVMDisposeTargetMachine> machine(
        LLVMCreateTargetMachine(target, cpu.triple, cpu.name.c_str(), cpu.features.c_str(),
                                LLVMCodeGenLevelLess, LLVMRelocPIC, cpu.model));
    const Owner<LLVMContextRef, LLVMContextDispose> context(LLVMContextCreate());
    LLVMModuleRef module = LLVMModuleCreateWithNameInContext("", context.get());
    Translator(module, function, cpu.abilities).run();
    if (debug(Debug::Validate))
        LLVMVerifyModule(module, LLVMAbortProcessAction, nullptr);

    char* message = nullptr;
    LLVMMemoryBufferRef buffer = nullptr;
    if (LLVMTargetMachineEmitToMemoryBuffer(machine.get(), module, LLVMObjectFile, &message, &buffer)) {
        error = Message(message).get();
        return {};
    }
    const Owner<LLVMMemoryBufferRef, LLVMDisposeMemoryBuffer> object(buffer);
    return link({reinterpret_cast<const uint8_t*>(LLVMGetBufferStart(buffer)), LLVMGetBufferSize(buffer)},
                error);
}

} // namespace

} // namespace tepui::cpu::llvm

extern "C" {

extern const tepui::cpu::LlvmPlugin tepui_plugin;
const tepui::cpu::LlvmPlugin tepui_plugin = {tepui::cpu::llvm::compile};
}
