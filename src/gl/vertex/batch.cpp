#include "gl/vertex/batch.h"

#include "gl/context/scoped.h"
#include "gl/draw/draw.h"
#include "gl/fixed/compatibility.h"

#include <numeric>

namespace tepui::gl {
namespace {

constexpr uint32_t kRestartIndex = UINT32_MAX;

// Zero for a mode whose primitives share vertices.
unsigned vertices_in_primitive(GLenum mode) {
    switch (mode) {
    case GL_POINTS: return 1;
    case GL_LINES: return 2;
    case GL_TRIANGLES: return 3;
    case GL_QUADS: return 4;
    default: return 0;
    }
}

void append_indices(std::vector<uint32_t>& indices, const Run& primitive) {
    indices.resize(indices.size() + primitive.count + 1, kRestartIndex);
    std::iota(indices.end() - primitive.count - 1, indices.end() - 1, primitive.first);
}

void set_arrays(Context& context, const BatchSource& source, uint16_t materials) {
    const auto set = [&](unsigned location, unsigned attribute) {
        context.vertex_array->point(location, {}, source.buffer, 0, source.address(attribute));
        context.vertex_array->enabled |= 1u << location;
    };
    context.vertex_array->enabled = 0;
    for (const unsigned attribute : SetBits(source.attributes & low_bits(kAttributeCount)))
        set(attribute, attribute);
    for (const unsigned material : SetBits(materials))
        set(kFirstMaterialLocation + material, kFirstMaterialAttribute + material);
    context.vertex_array->element_buffer = source.buffer;
}

void draw_run(Context& context, const BatchSource& source, const Run& run) {
    if (!is_rendering(context))
        return send_vertices(context, {run.mode, run.first, run.count});
    if (!run.is_indexed)
        return draw_arrays(context, run.mode, run.first, run.count);
    const ScopedValue restart(context.state.enabled, context.state.enabled | Cap::PrimitiveRestartFixedIndex);
    const uintptr_t start = reinterpret_cast<uintptr_t>(source.indices) + run.first * sizeof(uint32_t);
    api::DrawElements(context, run.mode, static_cast<GLsizei>(run.count), GL_UNSIGNED_INT,
                      reinterpret_cast<const void*>(start));
}

} // namespace

void VertexBatch::start_varying(unsigned attribute, const Vec4& so_far) {
    values_[attribute].assign(size(), so_far);
    varying_ |= uint64_t{1} << attribute;
}

void VertexBatch::restart() {
    end();
    begin(primitives_.back().mode);
}

void VertexBatch::clear() {
    for (const unsigned attribute : SetBits(attributes()))
        values_[attribute].clear();
    varying_ = 0;
    primitives_.clear();
}

void JoinedRuns::assign(const Context& context, std::span<const Run> primitives) {
    runs.clear();
    indices.clear();
    const bool has_restart = context.capabilities.features.has(hal::Feature::Integers);
    for (const Run& primitive : primitives) {
        Run* last = !runs.empty() && runs.back().mode == primitive.mode ? &runs.back() : nullptr;
        const unsigned size = vertices_in_primitive(primitive.mode);
        if (last && size && last->count % size == 0) {
            last->count += primitive.count;
        } else if (last && !size && has_restart && primitive.mode <= GL_POLYGON) {
            if (!last->is_indexed)
                append_indices(
                    indices,
                    std::exchange(*last, {last->mode, static_cast<uint32_t>(indices.size()), 0, true}));
            append_indices(indices, primitive);
            last->count = indices.size() - last->first - 1;
        } else {
            runs.push_back(primitive);
        }
    }
}

bool can_join_primitives(const Context& context) {
    constexpr unsigned kFirstVersionWithPrimitiveId = 30;
    return is_rendering(context) &&
           (!uses_shaders(context) || context.profile.version() < kFirstVersionWithPrimitiveId);
}

void draw_batch(Context& context, const BatchSource& source, std::span<const Run> runs) {
    Immediate& immediate = context.compatibility->immediate;
    if (!immediate.arrays)
        immediate.arrays = make_ref<VertexArray>(0);
    // The fixed functions read no generic attribute, so materials take their places.
    const uint16_t materials = source.attributes >> kFirstMaterialAttribute && uses_fixed_lighting(context)
                                   ? source.attributes >> kFirstMaterialAttribute
                                   : 0;
    const ScopedDirty dirty(context, materials ? DirtyFlags{Dirty::VertexArrays, Dirty::FixedFunction}
                                               : Dirty::VertexArrays);
    const ScopedValue varying_materials(immediate.varying_materials, materials);
    const ScopedValue binding(context.vertex_array, immediate.arrays);
    set_arrays(context, source, materials);
    for (const Run& run : runs)
        draw_run(context, source, run);
}

} // namespace tepui::gl
