#include "util/digest.h"

#include <bit>
#include <link.h>
#include <xxhash.h>

namespace tepui {

Digest digest_of(std::span<const uint8_t> bytes) {
    return std::bit_cast<Digest>(XXH3_128bits(bytes.data(), bytes.size()));
}

Digester& Digester::add_bytes(std::span<const uint8_t> bytes) {
    const std::array pair{digest_, digest_of(bytes)};
    digest_ = std::bit_cast<Digest>(XXH3_128bits(&pair, sizeof(pair)));
    return *this;
}

// A hash of the library's notes. One of them is the id that the linker gave it.
uint64_t build_id(void (*function)()) {
    struct Search {
        uintptr_t address;
        uint64_t notes = 0;
    } search{reinterpret_cast<uintptr_t>(function)};
    const auto visit = [](dl_phdr_info* library, size_t, void* argument) {
        Search& wanted = *static_cast<Search*>(argument);
        bool is_found = false;
        wanted.notes = 0;
        for (const ElfW(Phdr) & segment : std::span(library->dlpi_phdr, library->dlpi_phnum)) {
            const uintptr_t start = library->dlpi_addr + segment.p_vaddr;
            is_found |= segment.p_type == PT_LOAD && wanted.address - start < segment.p_memsz;
            if (segment.p_type == PT_NOTE)
                wanted.notes =
                    XXH3_64bits_withSeed(reinterpret_cast<const void*>(start), segment.p_memsz, wanted.notes);
        }
        return static_cast<int>(is_found);
    };
    dl_iterate_phdr(visit, &search);
    return search.notes;
}

} // namespace tepui
