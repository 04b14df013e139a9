// From LLVM's IR to machine code.

#include "drivers/amd/compiler/emitter.h"
#include "util/log.h"
#include "util/options.h"

#include <algorithm>
#include <cstring>
#include <elf.h>
#include <llvm-c/Analysis.h>
#include <llvm-c/Target.h>
#include <llvm-c/Transforms/PassBuilder.h>
#include <mutex>

namespace tepui::amd {

namespace {

constexpr char kTriple[] = "amdgcn--";
constexpr char kPasses[] = "function(mem2reg,early-cse,instcombine<no-verify-fixpoint>,simplifycfg)";
enum Relocation : uint32_t { RelativeLow = 10, RelativeHigh = 11 };

// One thread at a time may use it.
struct Machine {
    Machine() {
        LLVMInitializeAMDGPUTargetInfo();
        LLVMInitializeAMDGPUTarget();
        LLVMInitializeAMDGPUTargetMC();
        LLVMInitializeAMDGPUAsmPrinter();
        target = LLVMCreateTargetMachine(
            LLVMGetTargetFromName("amdgcn"), kTriple, "gfx1030",
            "+wavefrontsize64,-wavefrontsize32,+cumode,-dot1-insts,-dot6-insts,-dot7-insts",
            LLVMCodeGenLevelDefault, LLVMRelocDefault, LLVMCodeModelDefault);
        layout = LLVMCreateTargetDataLayout(target);
    }

    std::mutex mutex;
    LLVMTargetMachineRef target;
    LLVMTargetDataRef layout;
};

void report(LLVMDiagnosticInfoRef diagnostic, void* errors) {
    if (LLVMGetDiagInfoSeverity(diagnostic) != LLVMDSError)
        return;
    char* text = LLVMGetDiagInfoDescription(diagnostic);
    *static_cast<std::string*>(errors) += text;
    LLVMDisposeMessage(text);
}

std::string generate(const Machine& machine, LLVMModuleRef module, LLVMCodeGenFileType type) {
    std::string errors;
    LLVMContextSetDiagnosticHandler(LLVMGetModuleContext(module), report, &errors);
    LLVMMemoryBufferRef buffer = nullptr;
    char* message = nullptr;
    if (LLVMTargetMachineEmitToMemoryBuffer(machine.target, module, type, &message, &buffer))
        internal_error("LLVM cannot generate code for gfx1030: %s", message);
    std::string output(LLVMGetBufferStart(buffer), LLVMGetBufferSize(buffer));
    LLVMDisposeMemoryBuffer(buffer);
    if (!errors.empty())
        throw CompileError{errors};
    return output;
}

class ObjectFile {
public:
    explicit ObjectFile(std::string bytes)
        : bytes_(std::move(bytes)), header_(*at<Elf64_Ehdr>(0)),
          sections_(at<Elf64_Shdr>(header_.e_shoff), header_.e_shnum) {}

    Binary load() {
        Binary binary;
        places_.resize(sections_.size());
        for (const Elf64_Shdr& section : sections_) {
            if (section.sh_type == SHT_PROGBITS && section.sh_flags & SHF_ALLOC) {
                places_[&section - sections_.data()] = binary.bytes.size();
                binary.bytes.insert(binary.bytes.end(), at<uint8_t>(section.sh_offset),
                                    at<uint8_t>(section.sh_offset + section.sh_size));
            } else if (name(sections_[header_.e_shstrndx], section.sh_name) == ".AMDGPU.config") {
                for (const auto& [address, value] : entries<std::array<uint32_t, 2>>(section))
                    configure(binary, address, value);
            }
        }
        for (const Elf64_Shdr& section : sections_) {
            if (section.sh_type == SHT_REL)
                relocate<Elf64_Rel>(binary, section);
            else if (section.sh_type == SHT_RELA)
                relocate<Elf64_Rela>(binary, section);
        }
        return binary;
    }

private:
    template <typename Entry>
    const Entry* at(size_t offset) const {
        return reinterpret_cast<const Entry*>(bytes_.data() + offset);
    }
    template <typename Entry>
    std::span<const Entry> entries(const Elf64_Shdr& section) const {
        return {at<Entry>(section.sh_offset), section.sh_size / sizeof(Entry)};
    }
    std::string_view name(const Elf64_Shdr& strings, uint32_t offset) const {
        return at<char>(strings.sh_offset + offset);
    }

    static void configure(Binary& binary, uint32_t address, uint32_t value) {
        switch (address) {
        case reg::kSpiShaderPgmRsrc1Vs.address:
        case reg::kSpiShaderPgmRsrc1Gs.address:
        case reg::kSpiShaderPgmRsrc1Ps.address:
        case reg::kComputePgmRsrc1.address: binary.resources = from_word<ShaderResources1>(value); break;
        case reg::kSpiTmpringSize.address:
        case reg::kComputeTmpringSize.address:
            binary.scratch_bytes = from_word<ScratchRing>(value).wave_bytes;
            break;
        case reg::kSpiPsInputEna.address: binary.enabled_inputs = value; break;
        case reg::kSpiPsInputAddr.address: binary.placed_inputs = value; break;
        default: break;
        }
    }

    template <typename Entry>
    void relocate(Binary& binary, const Elf64_Shdr& section) const {
        if (!(sections_[section.sh_info].sh_flags & SHF_ALLOC))
            return;
        const Elf64_Shdr& symbols = sections_[section.sh_link];
        for (const Entry& entry : entries<Entry>(section)) {
            const Elf64_Sym& symbol = entries<Elf64_Sym>(symbols)[ELF64_R_SYM(entry.r_info)];
            const uint32_t place = places_[section.sh_info] + entry.r_offset,
                           type = ELF64_R_TYPE(entry.r_info);
            const std::string_view symbol_name = name(sections_[symbols.sh_link], symbol.st_name);
            if (symbol_name.starts_with("SCRATCH_RSRC_DWORD")) {
                binary.scratch_words[symbol_name.back() == '1'].push_back(place);
                continue;
            }
            if (type != RelativeLow && type != RelativeHigh)
                internal_error("LLVM has made a relocation of type %u", type);
            int64_t addend = static_cast<int32_t>(read_bits(&binary.bytes[place], 0, 32));
            if constexpr (std::is_same_v<Entry, Elf64_Rela>)
                addend = entry.r_addend;
            const uint64_t distance = places_[symbol.st_shndx] + symbol.st_value + addend - place;
            write_bits(&binary.bytes[place], 0, 32,
                       type == RelativeLow ? low_word(distance) : high_word(distance));
        }
    }

    const std::string bytes_;
    const Elf64_Ehdr& header_;
    const std::span<const Elf64_Shdr> sections_;
    std::vector<uint64_t> places_; // of each section, in the binary
};

} // namespace

Binary Emitter::finish(bool with_assembly) {
    LLVMBuildRetVoid(builder);
    static Machine& machine = *new Machine;
    const std::lock_guard lock(machine.mutex);
    LLVMSetTarget(module, kTriple);
    LLVMSetModuleDataLayout(module, machine.layout);
    if (debug(Debug::Llvm))
        LLVMDumpModule(module);
    if (debug(Debug::Validate))
        LLVMVerifyModule(module, LLVMAbortProcessAction, nullptr);
    const LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
    const LLVMErrorRef error = LLVMRunPasses(module, kPasses, machine.target, options);
    LLVMDisposePassBuilderOptions(options);
    if (error)
        internal_error("LLVM cannot run its passes: %s", LLVMGetErrorMessage(error));
    std::string assembly;
    if (with_assembly) {
        // Generating code changes the module.
        const LLVMModuleRef copy = LLVMCloneModule(module);
        assembly = generate(machine, copy, LLVMAssemblyFile);
        LLVMDisposeModule(copy);
    }
    Binary binary = ObjectFile(generate(machine, module, LLVMObjectFile)).load();
    binary.assembly = std::move(assembly);
    return binary;
}

} // namespace tepui::amd
