// An entry is the serialised shaders, each after its length.

#include "compiler/cached_passes.h"

#include "compiler/ir/serialize.h"
#include "util/shader_cache.h"

#include <bit>
#include <cstring>

namespace tepui::compiler {

namespace {

using Shaders = std::span<std::unique_ptr<ir::Shader>* const>;
using Length = uint32_t;

// Below this, the passes take less time than an entry does.
constexpr uint64_t kFewestValues = 400;

bool is_worth_caching(Shaders shaders) {
    uint64_t values = 0;
    for (const auto* shader : shaders)
        values += (*shader)->value_count;
    return values >= kFewestValues && shader_cache::is_enabled();
}

std::vector<uint8_t> serialize_all(Shaders shaders) {
    std::vector<uint8_t> entry;
    for (const auto* shader : shaders) {
        const std::vector<uint8_t> bytes = ir::serialize(**shader);
        const auto length =
            std::bit_cast<std::array<uint8_t, sizeof(Length)>>(static_cast<Length>(bytes.size()));
        entry.insert(entry.end(), length.begin(), length.end());
        entry.insert(entry.end(), bytes.begin(), bytes.end());
    }
    return entry;
}

// Replaces all of the shaders, or none.
bool restore(Shaders shaders, std::span<const uint8_t> entry) {
    std::vector<std::unique_ptr<ir::Shader>> restored;
    for (Length length = 0; entry.size() >= sizeof(length); entry = entry.subspan(length)) {
        std::memcpy(&length, entry.data(), sizeof(length));
        entry = entry.subspan(sizeof(length));
        if (length > entry.size() || !restored.emplace_back(ir::deserialize(entry.first(length))))
            return false;
    }
    if (restored.size() != shaders.size())
        return false;
    for (size_t index = 0; index < shaders.size(); ++index)
        *shaders[index] = std::move(restored[index]);
    return true;
}

} // namespace

void run_cached(Shaders shaders, std::string_view name, FunctionRef<void()> passes) {
    if (!is_worth_caching(shaders))
        return passes();
    const Digest key = Digester().add_text(name).add_bytes(serialize_all(shaders)).digest();
    if (const auto entry = shader_cache::find(key); entry && restore(shaders, *entry))
        return;
    passes();
    shader_cache::store(key, serialize_all(shaders));
}

} // namespace tepui::compiler
