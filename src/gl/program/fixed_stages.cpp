#include "gl/program/fixed_stages.h"

#include "gl/context/context.h"
#include "gl/program/variant_key.h"
#include "util/hash.h"

#include <cstring>

namespace tepui::gl {

namespace {

// Past this, a context forgets the programs of a stage and starts again.
constexpr size_t kMaxPrograms = 512;

struct EqualBytes {
    template <typename Key>
    bool operator()(const Key& first, const Key& second) const {
        return std::memcmp(&first, &second, sizeof(Key)) == 0;
    }
};

template <typename Key>
using ProgramsByKey = std::unordered_map<Key, Ref<LinkedProgram>, HashBytes, EqualBytes>;

struct FixedStages : RefCounted {
    ProgramsByKey<FixedVertexKey> vertex;
    ProgramsByKey<FixedFragmentKey> fragment;
};

template <typename Key>
LinkedProgram* find_or_link(const Context& context, ProgramsByKey<Key>& programs, const Key& key,
                            ir::Stage stage, std::string (*source)(const Key&)) {
    if (const auto found = programs.find(key); found != programs.end())
        return found->second.get();
    const Ref<LinkedProgram> program =
        link_generated(context, compile_generated(context, stage, source(key))->unit);
    program->is_fixed_function = true;
    if (programs.size() >= kMaxPrograms)
        programs.clear();
    return (programs[key] = program).get();
}

} // namespace

linker::FixedOperations add_fixed_stages(Context& context, StagePrograms& programs) {
    if (!context.programs.fixed_stages)
        context.programs.fixed_stages = make_ref<FixedStages>();
    auto& cache = static_cast<FixedStages&>(*context.programs.fixed_stages);
    LinkedProgram*& vertex = programs[static_cast<unsigned>(ir::Stage::Vertex)];
    LinkedProgram*& fragment = programs[static_cast<unsigned>(ir::Stage::Fragment)];
    const VariantKey key = variant_key(
        context, {vertex != nullptr, fragment != nullptr, fragment ? fragment->tex_coords : uint8_t{0}});
    if (!vertex)
        vertex = find_or_link(context, cache.vertex, key.vertex, ir::Stage::Vertex, fixed_vertex_source);
    if (!fragment)
        fragment =
            find_or_link(context, cache.fragment, key.fragment, ir::Stage::Fragment, fixed_fragment_source);
    return key.operations;
}

} // namespace tepui::gl
