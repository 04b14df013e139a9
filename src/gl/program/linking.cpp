// The entry points that link a program, or that set what its next link takes.

#include "gl/capture/transform_feedback.h"
#include "gl/context/context.h"
#include "gl/program/cached_link.h"
#include "gl/program/selection.h"
#include "gl/state/value.h"
#include "linker/binary.h"
#include "linker/resource_names.h"
#include "util/log.h"
#include "util/options.h"

#include <algorithm>
#include <cstring>

namespace tepui::gl {

namespace {

Ref<LinkedProgram> link_attached(const Context& context, Program& program) {
    std::vector<CompiledShader*> shaders;
    for (const Ref<Shader>& shader : program.shaders) {
        if (!shader->compiled) {
            program.log = strprintf("error: shader %u is not compiled\n", shader->name);
            return {};
        }
        program.options.by_location = !shader->spirv.empty();
        if (program.options.by_location == program.shaders[0]->spirv.empty()) {
            program.log = "error: SPIR-V shaders cannot be linked with GLSL shaders\n";
            return {};
        }
        shaders.push_back(shader->compiled.get());
    }
    return link_cached(context, shaders, program.options, program.log);
}

void start_link(const Context& context, Program& program) {
    if (is_capture_source(context, program))
        invalid_operation("transform feedback records from program %u", program.name);
    program.link_status = false;
    program.validate_status = false;
    program.linked_binary_hint = program.binary_hint;
    program.log.clear();
}

// `linked` is null after a failure.
void finish_link(Context& context, Program& program, Ref<LinkedProgram> linked) {
    if (!linked) {
        if (debug(Debug::Errors))
            log_message("program %u does not link:\n%s", program.name, program.log.c_str());
        return;
    }
    program.linked = std::move(linked);
    program.link_status = true;
    context.dirty.set(Dirty::Program);
    const auto& shaders = program.tables()->shaders;
    if (!shaders.empty() && program_of_stage(context, shaders[0]->stage) == &program)
        note_new_programs(context, program.linked->stages);
}

void check_own_name(const GLchar* name) {
    if (!name)
        invalid_value("name is null");
    if (linker::is_builtin_name(name))
        invalid_operation("'%s' starts with the reserved prefix gl_", name);
}

void check_capture_markers(const Context& context, std::span<const std::string> names, bool interleaved) {
    if (!context.profile.knows(GL_MAX_TRANSFORM_FEEDBACK_BUFFERS))
        return;
    for (const std::string& name : names) {
        if (!interleaved && (name == linker::kNextBuffer || linker::skipped_components(name)))
            invalid_operation("%s needs GL_INTERLEAVED_ATTRIBS", name.c_str());
    }
    if (std::ranges::count(names, linker::kNextBuffer) >= hal::kMaxCaptureBuffers)
        invalid_operation("the varyings take more than %u buffers", hal::kMaxCaptureBuffers);
}

} // namespace

void api::BindAttribLocation(Context& context, GLuint program_name, GLuint index, const GLchar* name) {
    Program& program = get_program(context, program_name);
    check_index("index", index, shader_limits(context).vertex_attribs);
    check_own_name(name);
    program.options.attribute_bindings[name] = index;
}

void api::BindFragDataLocationIndexed(Context& context, GLuint program_name, GLuint color, GLuint index,
                                      const GLchar* name) {
    Program& program = get_program(context, program_name);
    const glsl::Limits limits = shader_limits(context);
    check_index("index", index, 2);
    check_index("colorNumber", color, index ? limits.dual_source_draw_buffers : limits.draw_buffers);
    check_own_name(name);
    program.options.output_bindings[name] = {color, static_cast<uint8_t>(index)};
}

void api::BindFragDataLocation(Context& context, GLuint program, GLuint color, const GLchar* name) {
    BindFragDataLocationIndexed(context, program, color, 0, name);
}

void api::TransformFeedbackVaryings(Context& context, GLuint program_name, GLsizei count,
                                    const GLchar* const* varyings, GLenum mode) {
    if (mode != GL_INTERLEAVED_ATTRIBS && mode != GL_SEPARATE_ATTRIBS)
        invalid_enum("buffer mode", mode);
    check_not_negative("count", count);
    Program& program = get_program(context, program_name);
    const bool interleaved = mode == GL_INTERLEAVED_ATTRIBS;
    if (!interleaved)
        check_index("count", count, hal::kMaxCaptureBuffers + 1);
    std::vector<std::string> names = copy_strings(count, varyings, nullptr);
    check_capture_markers(context, names, interleaved);
    program.options.captured_names = std::move(names);
    program.options.interleaved_capture = interleaved;
}

void api::ProgramParameteri(Context& context, GLuint name, GLenum pname, GLint value) {
    Program& program = get_program(context, name);
    if ((pname != GL_PROGRAM_SEPARABLE && pname != GL_PROGRAM_BINARY_RETRIEVABLE_HINT) ||
        !context.profile.knows(pname))
        invalid_enum("pname", pname);
    if (value != GL_TRUE && value != GL_FALSE)
        invalid_value("value is %d, and must be GL_TRUE or GL_FALSE", value);
    (pname == GL_PROGRAM_SEPARABLE ? program.options.separable : program.binary_hint) = value;
}

void api::LinkProgram(Context& context, GLuint name) {
    Program& program = get_program(context, name);
    start_link(context, program);
    finish_link(context, program, link_attached(context, program));
}

GLuint api::CreateShaderProgramv(Context& context, GLenum type, GLsizei count, const GLchar* const* strings) {
    check_shader_type(context, type);
    Shader shader(0, type);
    shader.source = copy_strings(count, strings, nullptr);
    compile(context, shader);
    Program& program = get_program(context, CreateProgram(context));
    program.options.separable = true;
    if (shader.compiled) {
        CompiledShader* const shaders[] = {shader.compiled.get()};
        finish_link(context, program, link_cached(context, shaders, program.options, program.log));
    }
    program.log += shader.log;
    return program.name;
}

// Compiling and linking are over when their calls return, whatever number of threads is allowed.
void api::MaxShaderCompilerThreadsKHR(Context& context, GLuint count) {
    context.programs.compiler_threads = count;
}

void api::GetProgramBinary(Context& context, GLuint name, GLsizei capacity, GLsizei* length, GLenum* format,
                           void* binary) {
    get_program(context, name);
    check_not_negative("bufSize", capacity);
    store_result(length, 0);
    const std::vector<uint8_t> bytes = linker::serialize(*get_linked_program(context, name).tables);
    if (std::ssize(bytes) > capacity || !binary)
        invalid_operation("the binary takes %zu bytes, and bufSize is %d", bytes.size(), capacity);
    std::memcpy(binary, bytes.data(), bytes.size());
    store_result<GLsizei>(length, bytes.size());
    store_result(format, kProgramBinaryFormat);
}

void api::ProgramBinary(Context& context, GLuint name, GLenum format, const void* binary, GLsizei length) {
    Program& program = get_program(context, name);
    check_not_negative("length", length);
    start_link(context, program);
    if (format != kProgramBinaryFormat)
        invalid_enum("binary format", format);
    std::unique_ptr<linker::Program> tables =
        linker::deserialize({static_cast<const uint8_t*>(binary), binary ? static_cast<size_t>(length) : 0});
    if (!tables)
        program.log = "error: the binary is damaged, or comes from another build of the driver\n";
    else
        program.options.interleaved_capture = tables->interleaved_capture;
    finish_link(context, program,
                tables ? LinkedProgram::load(context, std::move(tables), program.log) : nullptr);
}

} // namespace tepui::gl
