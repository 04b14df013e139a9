#include "gl/state/get.h"
#include "gl/context/objects.h"
#include "gl/program/objects.h"
#include "util/bits.h"

namespace tepui::gl {

namespace {

// The stages between the vertex and fragment stages, and compute, have the vertex stage's limits.
#define CASE_LATER_STAGES(suffix)                                                                            \
    case GL_MAX_TESS_CONTROL_##suffix:                                                                       \
    case GL_MAX_TESS_EVALUATION_##suffix:                                                                    \
    case GL_MAX_GEOMETRY_##suffix:                                                                           \
    case GL_MAX_COMPUTE_##suffix
#define CASE_ALL_STAGES(suffix)                                                                              \
    case GL_MAX_VERTEX_##suffix:                                                                             \
    case GL_MAX_FRAGMENT_##suffix: CASE_LATER_STAGES(suffix)

std::optional<Value> get_resource_limit(const linker::Limits& linker, GLenum name) {
    const glsl::Limits& limits = linker.language;
    const uint32_t block_components = linker.stage_uniform_blocks * linker.uniform_block_bytes / kWordBytes;
    switch (name) {
    case GL_MAX_COMBINED_TEXTURE_IMAGE_UNITS: return limits.combined_texture_units;
    case GL_MAX_TEXTURE_IMAGE_UNITS: return limits.fragment_texture_units;
    case GL_MAX_VERTEX_TEXTURE_IMAGE_UNITS:
        CASE_LATER_STAGES(TEXTURE_IMAGE_UNITS) : return limits.vertex_texture_units;
    case GL_MAX_VERTEX_UNIFORM_COMPONENTS:
        CASE_LATER_STAGES(UNIFORM_COMPONENTS) : return limits.vertex_uniform_components;
    case GL_MAX_VERTEX_UNIFORM_VECTORS: return limits.vertex_uniform_components / 4;
    case GL_MAX_FRAGMENT_UNIFORM_COMPONENTS: return limits.fragment_uniform_components;
    case GL_MAX_FRAGMENT_UNIFORM_VECTORS: return limits.fragment_uniform_components / 4;
    case GL_MAX_COMBINED_VERTEX_UNIFORM_COMPONENTS:
    case GL_MAX_COMBINED_TESS_CONTROL_UNIFORM_COMPONENTS:
    case GL_MAX_COMBINED_TESS_EVALUATION_UNIFORM_COMPONENTS:
    case GL_MAX_COMBINED_GEOMETRY_UNIFORM_COMPONENTS:
    case GL_MAX_COMBINED_COMPUTE_UNIFORM_COMPONENTS:
        return limits.vertex_uniform_components + block_components;
    case GL_MAX_COMBINED_FRAGMENT_UNIFORM_COMPONENTS:
        return limits.fragment_uniform_components + block_components;
    case GL_MAX_UNIFORM_LOCATIONS:
        return limits.uniform_locations;
        CASE_ALL_STAGES(UNIFORM_BLOCKS) : return linker.stage_uniform_blocks;
    case GL_MAX_COMBINED_UNIFORM_BLOCKS: return limits.uniform_buffer_bindings;
    case GL_MAX_UNIFORM_BLOCK_SIZE:
        return linker.uniform_block_bytes;
        CASE_ALL_STAGES(SHADER_STORAGE_BLOCKS) : return linker.stage_storage_blocks;
    case GL_MAX_COMBINED_SHADER_STORAGE_BLOCKS: return limits.storage_buffer_bindings;
    case GL_MAX_SHADER_STORAGE_BLOCK_SIZE:
        return linker.storage_block_bytes;
        CASE_ALL_STAGES(ATOMIC_COUNTERS)
            : case GL_MAX_COMBINED_ATOMIC_COUNTERS : return limits.atomic_counters;
        CASE_ALL_STAGES(ATOMIC_COUNTER_BUFFERS)
            : case GL_MAX_COMBINED_ATOMIC_COUNTER_BUFFERS : return limits.atomic_counter_bindings;
    case GL_MAX_ATOMIC_COUNTER_BUFFER_SIZE:
        return limits.atomic_counter_buffer_size;
        CASE_ALL_STAGES(IMAGE_UNIFORMS) : case GL_MAX_COMBINED_IMAGE_UNIFORMS : return limits.image_units;
    case GL_MAX_COMBINED_SHADER_OUTPUT_RESOURCES: return limits.output_resources;
    case GL_MAX_SUBROUTINES: return limits.subroutines;
    case GL_MAX_SUBROUTINE_UNIFORM_LOCATIONS: return limits.subroutine_uniform_locations;
    case GL_MAX_COMPUTE_SHARED_MEMORY_SIZE: return linker.shared_bytes;
    default: return {};
    }
}

std::optional<Value> get_stage_limit(const glsl::Limits& limits, GLenum name) {
    switch (name) {
    case GL_MAX_VERTEX_ATTRIBS: return limits.vertex_attribs;
    case GL_MAX_VARYING_COMPONENTS:
    case GL_MAX_VERTEX_OUTPUT_COMPONENTS:
    case GL_MAX_TESS_CONTROL_INPUT_COMPONENTS:
    case GL_MAX_TESS_CONTROL_OUTPUT_COMPONENTS:
    case GL_MAX_TESS_EVALUATION_INPUT_COMPONENTS:
    case GL_MAX_TESS_EVALUATION_OUTPUT_COMPONENTS:
    case GL_MAX_GEOMETRY_INPUT_COMPONENTS:
    case GL_MAX_GEOMETRY_OUTPUT_COMPONENTS:
    case GL_MAX_FRAGMENT_INPUT_COMPONENTS: return limits.varying_components;
    case GL_MAX_VARYING_VECTORS: return limits.varying_components / 4;
    case GL_MAX_CULL_DISTANCES:
    case GL_MAX_COMBINED_CLIP_AND_CULL_DISTANCES: return limits.clip_planes;
    case GL_MAX_TESS_PATCH_COMPONENTS: return limits.patch_components;
    case GL_MAX_TESS_CONTROL_TOTAL_OUTPUT_COMPONENTS: return limits.patch_total_output_components;
    case GL_MAX_TESS_GEN_LEVEL: return limits.tessellation_level;
    case GL_MAX_PATCH_VERTICES: return limits.patch_vertices;
    case GL_MAX_GEOMETRY_OUTPUT_VERTICES: return limits.geometry_output_vertices;
    case GL_MAX_GEOMETRY_TOTAL_OUTPUT_COMPONENTS: return limits.geometry_total_output_components;
    case GL_MAX_GEOMETRY_SHADER_INVOCATIONS: return limits.geometry_invocations;
    case GL_MAX_VERTEX_STREAMS: return limits.vertex_streams;
    case GL_MAX_COMPUTE_WORK_GROUP_INVOCATIONS: return limits.workgroup_invocations;
    case GL_MAX_TRANSFORM_FEEDBACK_BUFFERS:
    case GL_MAX_TRANSFORM_FEEDBACK_SEPARATE_ATTRIBS: return limits.xfb_buffers;
    case GL_MAX_TRANSFORM_FEEDBACK_INTERLEAVED_COMPONENTS: return limits.xfb_interleaved_components;
    case GL_MAX_TRANSFORM_FEEDBACK_SEPARATE_COMPONENTS: return linker::kMaxSeparateCaptureComponents;
    case GL_MIN_PROGRAM_TEXEL_OFFSET: return limits.min_texel_offset;
    case GL_MAX_PROGRAM_TEXEL_OFFSET: return limits.max_texel_offset;
    case GL_MIN_PROGRAM_TEXTURE_GATHER_OFFSET: return limits.min_gather_offset;
    case GL_MAX_PROGRAM_TEXTURE_GATHER_OFFSET: return limits.max_gather_offset;
    default: return {};
    }
}

} // namespace

std::optional<Value> get_program_state(Context& context, GLenum name) {
    switch (name) {
    case GL_CURRENT_PROGRAM: return name_of(context.programs.current);
    case GL_PROGRAM_PIPELINE_BINDING: return name_of(context.programs.pipeline);
    case GL_SHADER_COMPILER: return true;
    case GL_MAX_SHADER_COMPILER_THREADS_KHR: return static_cast<GLint>(context.programs.compiler_threads);
    case GL_NUM_SHADER_BINARY_FORMATS: return context.profile.knows(GL_SHADER_BINARY_FORMAT_SPIR_V);
    case GL_SHADER_BINARY_FORMATS:
        return context.profile.knows(GL_SHADER_BINARY_FORMAT_SPIR_V) ? Value(GL_SHADER_BINARY_FORMAT_SPIR_V)
                                                                     : Value();
    case GL_NUM_PROGRAM_BINARY_FORMATS: return 1;
    case GL_PROGRAM_BINARY_FORMATS: return kProgramBinaryFormat;
    default: break;
    }
    const linker::Limits limits = linker_limits(context);
    const std::optional<Value> limit = get_resource_limit(limits, name);
    return limit ? limit : get_stage_limit(limits.language, name);
}

std::optional<Value> get_program_state(Context& context, GLenum name, GLuint index) {
    if (name != GL_MAX_COMPUTE_WORK_GROUP_COUNT && name != GL_MAX_COMPUTE_WORK_GROUP_SIZE)
        return {};
    const glsl::Limits limits = shader_limits(context);
    check_index("the dimension", index, limits.workgroup_size.size());
    return (name == GL_MAX_COMPUTE_WORK_GROUP_COUNT ? limits.workgroup_count : limits.workgroup_size)[index];
}

} // namespace tepui::gl
