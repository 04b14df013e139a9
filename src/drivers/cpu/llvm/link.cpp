#include "drivers/cpu/llvm/link.h"

#include "util/bits.h"
#include "util/log.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <elf.h>
#include <string_view>

#ifdef __x86_64__
// The compiler's run-time library has these. Only their addresses are used.
extern "C" void extend_half() asm("__extendhfsf2");
extern "C" void truncate_to_half() asm("__truncsfhf2");
#endif

namespace tepui::cpu::llvm {

namespace {

template <typename T>
T read(std::span<const uint8_t> bytes, uint64_t offset) {
    T value;
    std::memcpy(&value, &bytes[offset], sizeof(value));
    return value;
}

template <typename T>
void write(std::span<uint8_t> bytes, uint64_t offset, T value) {
    std::memcpy(&bytes[offset], &value, sizeof(value));
}

#ifdef __x86_64__
// What an older CPU has no instruction for. Null for any other name.
const void* library_function(std::string_view name) {
#define FUNCTION(symbol, ...)                                                                                \
    { #symbol, reinterpret_cast < const void*>(static_cast <__VA_ARGS__>(symbol)) }
#define ROUNDING(symbol) FUNCTION(symbol##f, float (*)(float)), FUNCTION(symbol, double (*)(double))
    const std::pair<std::string_view, const void*> functions[] = {
        ROUNDING(floor),
        ROUNDING(ceil),
        ROUNDING(trunc),
        ROUNDING(rint),
        FUNCTION(fma, double (*)(double, double, double)),
        {"__extendhfsf2", reinterpret_cast<const void*>(extend_half)},
        {"__truncsfhf2", reinterpret_cast<const void*>(truncate_to_half)},
    };
#undef ROUNDING
#undef FUNCTION
    const auto* found = std::find_if(std::begin(functions), std::end(functions),
                                     [&](const auto& row) { return row.first == name; });
    return found == std::end(functions) ? nullptr : found->second;
}

// Appends a jump to the function, which is too far away for a call. Returns its offset.
std::optional<uint64_t> add_stub(std::vector<uint8_t>& bytes, std::string_view name) {
    constexpr uint8_t kJumpThroughNextWord[] = {0xff, 0x25, 0, 0, 0, 0};
    const void* function = library_function(name);
    if (!function)
        return {};
    const uint64_t stub = bytes.size();
    bytes.resize(stub + sizeof(kJumpThroughNextWord) + sizeof(function));
    std::ranges::copy(kJumpThroughNextWord, &bytes[stub]);
    write(bytes, stub + sizeof(kJumpThroughNextWord), function);
    return stub;
}

bool relocate(std::span<uint8_t> bytes, uint64_t place, uint32_t type, int64_t distance) {
    write(bytes, place, static_cast<int32_t>(distance));
    return type == R_X86_64_PC32 || type == R_X86_64_PLT32;
}
#else
// AArch64 has an instruction for every operation.
std::optional<uint64_t> add_stub(std::vector<uint8_t>&, std::string_view) {
    return {};
}

bool relocate(std::span<uint8_t> bytes, uint64_t place, uint32_t type, int64_t distance) {
    constexpr unsigned kWordBits = 19, kWordsShift = 5, kBytesShift = 29;
    const auto fields = static_cast<uint32_t>((distance >> 2 & low_bits(kWordBits)) << kWordsShift |
                                              (distance & 3) << kBytesShift);
    write(bytes, place, read<uint32_t>(bytes, place) | fields);
    return (type == R_AARCH64_ADR_PREL_LO21 || type == R_AARCH64_LD_PREL_LO19) &&
           sign_extend(distance, kWordBits + 2) == distance;
}
#endif

class Linker {
public:
    explicit Linker(std::span<const uint8_t> object) : object_(object) {
        const auto header = read<Elf64_Ehdr>(object, 0);
        for (unsigned index = 0; index < header.e_shnum; ++index)
            sections_.push_back(read<Elf64_Shdr>(object, header.e_shoff + index * sizeof(Elf64_Shdr)));
        place_sections(SHF_ALLOC);
        place_sections(SHF_ALLOC | SHF_EXECINSTR);
    }

    bool resolve(std::string& error) {
        for (const Elf64_Shdr& section : sections_) {
            for (uint64_t at = 0; section.sh_type == SHT_RELA && at < section.sh_size;
                 at += sizeof(Elf64_Rela)) {
                if (!resolve(section, read<Elf64_Rela>(object_, section.sh_offset + at), error))
                    return false;
            }
        }
        return true;
    }

    MachineCode code;

private:
    // A section's address becomes its offset in the code.
    void place_sections(uint64_t flags) {
        for (Elf64_Shdr& section : sections_) {
            if ((section.sh_flags & (SHF_ALLOC | SHF_EXECINSTR)) != flags)
                continue;
            code.entry = section.sh_addr = align_up(code.bytes.size(), section.sh_addralign);
            code.bytes.resize(section.sh_addr + section.sh_size);
            std::copy_n(&object_[section.sh_offset], section.sh_size, code.bytes.data() + section.sh_addr);
        }
    }

    bool resolve(const Elf64_Shdr& list, const Elf64_Rela& reference, std::string& error) {
        const Elf64_Shdr& symbols = sections_[list.sh_link];
        const auto symbol =
            read<Elf64_Sym>(object_, symbols.sh_offset + ELF64_R_SYM(reference.r_info) * sizeof(Elf64_Sym));
        const auto* name =
            reinterpret_cast<const char*>(&object_[sections_[symbols.sh_link].sh_offset + symbol.st_name]);
        const std::optional<uint64_t> target = symbol.st_shndx == SHN_UNDEF
                                                   ? add_stub(code.bytes, name)
                                                   : sections_[symbol.st_shndx].sh_addr + symbol.st_value;
        const uint64_t place = sections_[list.sh_info].sh_addr + reference.r_offset;
        const uint32_t type = ELF64_R_TYPE(reference.r_info);
        if (target &&
            relocate(code.bytes, place, type, static_cast<int64_t>(*target + reference.r_addend - place)))
            return true;
        error = strprintf("its %zu bytes cannot reach '%s' by relocation %u", code.bytes.size(), name, type);
        return false;
    }

    std::span<const uint8_t> object_;
    std::vector<Elf64_Shdr> sections_;
};

} // namespace

std::optional<MachineCode> link(std::span<const uint8_t> object, std::string& error) {
    Linker linker(object);
    return linker.resolve(error) ? std::optional(std::move(linker.code)) : std::nullopt;
}

} // namespace tepui::cpu::llvm
