#pragma once

#include "gl/program/compiled_shader.h"
#include "gl/program/executable.h"
#include "gl/program/interface.h"
#include "linker/link.h"

namespace tepui::gl {

// The result of a link. The executable's constants and samplers hold the values of its uniforms.
class LinkedProgram : public Executable {
public:
    std::unique_ptr<linker::Program> tables;
    Interface attribute_interface;
    Interface uniform_interface;
};

// Links the shaders and gives them to the driver. On failure it returns null, with the cause in `log`.
Ref<LinkedProgram> link_program(const Context& context, std::span<const Ref<CompiledShader>> shaders,
                                const linker::AttributeBindings& bindings, std::string& log);

} // namespace tepui::gl
