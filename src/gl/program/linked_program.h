#pragma once

#include "gl/program/compiled_shader.h"
#include "gl/program/executable.h"
#include "linker/fixed_operations.h"
#include "linker/link.h"

namespace tepui::gl {

class LinkedProgram;

// The programs that run together, by ir::Stage. One may have several stages, and some may have none.
using StagePrograms = std::array<LinkedProgram*, ir::kStageCount>;

linker::Limits linker_limits(const Context& context);

// The result of a link, with the values of its uniforms.
class LinkedProgram : public RefCounted {
public:
    explicit LinkedProgram(std::unique_ptr<linker::Program> linked);

    // These return null on failure, with the cause in `log`.
    static Ref<LinkedProgram> link(const Context& context, std::span<const glsl::Unit* const> units,
                                   linker::Options options, std::string& log);
    static Ref<LinkedProgram> load(const Context& context, std::unique_ptr<linker::Program> linked,
                                   std::string& log);

    // Its own stages in their places.
    StagePrograms by_stage();
    // That of programs which this is one of, and which keeps it. It throws if they do not fit together.
    Executable& executable(const Context& context, const StagePrograms& programs,
                           const linker::FixedOperations& operations);
    // The index of the resource that has exactly this name.
    std::optional<uint32_t> find(linker::Interface which, std::string_view name) const;

    const std::unique_ptr<const linker::Program> tables;
    const Ref<UniformValues> values = make_ref<UniformValues>();
    linker::StageSet stages;
    bool is_fixed_function = false;
    uint8_t tex_coords = 0; // the elements of gl_TexCoord that its fragment shader may read
    Ref<Executable> alone;  // of its own stages, with no fixed operations; null if they are not enough

private:
    struct Key {
        std::array<uint64_t, ir::kStageCount> programs{}; // their ids
        linker::FixedOperations operations;

        bool operator==(const Key&) const = default;
    };
    struct HashKey {
        size_t operator()(const Key& key) const;
    };
    static Key key_of(const StagePrograms& programs, const linker::FixedOperations& operations);

    const uint64_t id_;
    std::unordered_map<Key, Ref<Executable>, HashKey> executables_;
    // Filled when they are first searched.
    mutable std::array<std::unordered_map<std::string_view, uint32_t>, linker::kInterfaceCount> names_;
};

// Links one stage of our own, which can then run with any others. It throws if that fails.
Ref<LinkedProgram> link_generated(const Context& context, const glsl::Unit& unit);

} // namespace tepui::gl
