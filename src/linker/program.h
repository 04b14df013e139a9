#pragma once

#include "compiler/ir/shader.h"

// What linking yields: the shaders for the driver, and the tables that GL's queries and draws read.
namespace tepui::linker {

inline bool is_builtin_name(std::string_view name) {
    return name.starts_with("gl_");
}

struct Attribute {
    std::string name;
    const ir::Type* type = nullptr;
    uint32_t location = 0;
};

// An active scalar, vector, matrix or sampler, or an array of them.
struct Uniform {
    std::string name;               // "lights[1].color"; an array's has no last subscript
    const ir::Type* type = nullptr; // of one element
    bool is_array = false;
    uint32_t count = 1;    // up to the last element in use
    int32_t location = -1; // of the first element; built-in state has none
    // A sampler's first slot. For the others, the first word in the default block, where every scalar takes
    // one word, matrices go by column, and nothing is padded.
    uint32_t offset = 0;
    Flags<ir::Stage> stages; // that read it
};

struct UniformLocation {
    uint32_t uniform = 0; // an index into Program::uniforms
    uint32_t element = 0;
};

struct Program {
    // In the order of the pipeline, as hal::ProgramDesc takes them.
    std::vector<std::unique_ptr<ir::Shader>> shaders;

    std::vector<Attribute> attributes;
    uint32_t attribute_mask = 0; // a bit for each input location that is read

    // The application's own come before built-in state, here and in the default block.
    std::vector<Uniform> uniforms;
    std::vector<UniformLocation> locations;
    std::vector<uint32_t> default_block; // as the initialisers leave it
    uint32_t texture_slots = 0;

    // Null if the program lacks the stage.
    ir::Shader* shader(ir::Stage stage) const {
        for (const auto& candidate : shaders) {
            if (candidate->stage == stage)
                return candidate.get();
        }
        return nullptr;
    }
};

} // namespace tepui::linker
