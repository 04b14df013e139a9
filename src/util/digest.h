#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string_view>
#include <type_traits>

namespace tepui {

// Long enough to stand for its input.
using Digest = std::array<uint8_t, 16>;

Digest digest_of(std::span<const uint8_t> bytes);

// A digest of several pieces, in which it matters where one ends and the next starts.
class Digester {
public:
    Digester& add_bytes(std::span<const uint8_t> bytes);
    Digester& add_text(std::string_view text) {
        return add_bytes({reinterpret_cast<const uint8_t*>(text.data()), text.size()});
    }
    template <typename T>
    Digester& add(const T& value) {
        static_assert(std::has_unique_object_representations_v<T>, "the value has padding or floats");
        return add_bytes({reinterpret_cast<const uint8_t*>(&value), sizeof(value)});
    }

    const Digest& digest() const { return digest_; }

private:
    Digest digest_{};
};

// Tells apart the builds of the library that holds this function.
uint64_t build_id(void (*function)());

} // namespace tepui
