#pragma once

#include <cstddef>
#include <type_traits>
#include <xxhash.h>

namespace tepui {

// Hashes a key by its bytes, for unordered containers.
struct HashBytes {
    template <typename Key>
    size_t operator()(const Key& key) const {
        static_assert(std::has_unique_object_representations_v<Key>, "the key has padding or floats");
        return XXH3_64bits(&key, sizeof(key));
    }
};

} // namespace tepui
