// Setting and reading the values of uniforms.

#include "gl/context/context.h"
#include "gl/program/objects.h"
#include "util/float_mode.h"

#include <algorithm>
#include <cmath>

namespace tepui::gl {

namespace {

using ir::Scalar;

constexpr size_t kWordBytes = sizeof(uint32_t);

// The elements from one location to the end of its uniform.
struct Elements {
    const linker::Uniform& uniform;
    uint32_t offset; // as Uniform::offset
    uint32_t count;
};

// What a call passes. A vector has one column.
struct Shape {
    Scalar scalar;
    unsigned rows;
    unsigned columns = 1;
    bool transposed = false;
};

Elements find_elements(const LinkedProgram& program, GLint location) {
    const linker::Program& tables = *program.tables;
    if (location < 0 || location >= std::ssize(tables.locations))
        invalid_operation("%d is not the location of a uniform of the program", location);
    const auto [index, element] = tables.locations[location];
    const linker::Uniform& uniform = tables.uniforms[index];
    return {uniform, uniform.offset + element * uniform.type->scalar_count(), uniform.count - element};
}

bool accepts(const ir::Type& type, Shape shape) {
    if (type.is_opaque())
        return shape.scalar == Scalar::Int && shape.rows == 1;
    return (type.scalar == shape.scalar || type.scalar == Scalar::Bool) && type.components == shape.rows &&
           (type.is_matrix() ? type.length : 1) == shape.columns;
}

void set_samplers(Context& context, std::span<SamplerSlot> slots, const GLint* units) {
    for (const GLint unit : std::span(units, slots.size())) {
        if (unit < 0 || unit >= static_cast<GLint>(kMaxTextureUnits))
            invalid_value("texture unit %d is not between 0 and %u", unit, kMaxTextureUnits - 1);
    }
    for (SamplerSlot& slot : slots) {
        if (const GLint unit = *units++; std::exchange(slot.unit, unit) != unit)
            context.dirty.set(Dirty::Textures);
    }
}

// Word `index` of the stored form of the values.
uint32_t stored_word(const ir::Type& type, Shape shape, const void* values, uint32_t index) {
    if (shape.transposed) {
        const uint32_t within = index % (shape.rows * shape.columns);
        index += within % shape.rows * shape.columns + within / shape.rows - within;
    }
    uint32_t word = 0;
    std::memcpy(&word, static_cast<const uint8_t*>(values) + index * kWordBytes, kWordBytes);
    if (type.scalar != Scalar::Bool)
        return word;
    // The shift drops a float's sign, as -0 is false.
    return (shape.scalar == Scalar::Float ? word << 1 : word) != 0;
}

void set_words(Context& context, uint8_t* to, uint32_t words, const ir::Type& type, Shape shape,
               const void* values) {
    if (type.scalar == Scalar::Bool || shape.transposed) {
        for (uint32_t index = 0; index < words; ++index) {
            const uint32_t word = stored_word(type, shape, values, index);
            std::memcpy(to + index * kWordBytes, &word, kWordBytes);
        }
    } else if (std::memcmp(to, values, words * kWordBytes) != 0) {
        std::memcpy(to, values, words * kWordBytes);
    } else {
        return;
    }
    context.dirty.set(Dirty::Constants);
}

void set_uniform(Context& context, GLint location, GLsizei count, Shape shape, const void* values) {
    const Program* program = current_program(context);
    if (!program)
        invalid_operation("no program is in use");
    check_not_negative("count", count);
    if (shape.transposed && context.profile.is_es() && context.profile.version() < 30)
        invalid_value("transpose must be GL_FALSE");
    if (location == -1)
        return;
    LinkedProgram& linked = *program->linked;
    const Elements elements = find_elements(linked, location);
    const ir::Type& type = *elements.uniform.type;
    if (!accepts(type, shape))
        invalid_operation("the function does not match the type of uniform '%s'",
                          elements.uniform.name.c_str());
    if (count > 1 && !elements.uniform.is_array)
        invalid_operation("count is %d, but uniform '%s' is not an array", count,
                          elements.uniform.name.c_str());

    const uint32_t words = std::min<uint32_t>(count, elements.count) * type.scalar_count();
    if (type.is_opaque())
        set_samplers(context, std::span(linked.samplers).subspan(elements.offset, words),
                     static_cast<const GLint*>(values));
    else if (words)
        set_words(context, &linked.constants[elements.offset * kWordBytes], words, type, shape, values);
}

void set_floats(Context& context, GLint location, std::initializer_list<GLfloat> values) {
    set_uniform(context, location, 1, {Scalar::Float, static_cast<unsigned>(values.size())}, values.begin());
}

void set_ints(Context& context, GLint location, std::initializer_list<GLint> values) {
    set_uniform(context, location, 1, {Scalar::Int, static_cast<unsigned>(values.size())}, values.begin());
}

constexpr Shape matrix(unsigned columns, unsigned rows, GLboolean transpose) {
    return {Scalar::Float, rows, columns, transpose != GL_FALSE};
}

// A double holds every float and every integer.
double read_scalar(const LinkedProgram& program, const ir::Type& type, uint32_t offset) {
    if (type.is_opaque())
        return program.samplers[offset].unit;
    int32_t word = 0;
    std::memcpy(&word, &program.constants[offset * kWordBytes], kWordBytes);
    return type.scalar == Scalar::Float ? static_cast<double>(std::bit_cast<float>(word)) : word;
}

template <typename T>
void get_uniform(Context& context, GLuint name, GLint location, T* values) {
    const LinkedProgram& program = get_linked_program(context, name);
    const Elements elements = find_elements(program, location);
    const ir::Type& type = *elements.uniform.type;
    const DefaultFloatMode float_mode;
    for (uint32_t index = 0; index < type.scalar_count(); ++index) {
        const double value = read_scalar(program, type, elements.offset + index);
        if constexpr (std::is_integral_v<T>)
            values[index] = std::fmin(std::fmax(std::round(value), INT32_MIN), INT32_MAX);
        else
            values[index] = value;
    }
}

} // namespace

void api::GetUniformfv(Context& context, GLuint program, GLint location, GLfloat* values) {
    get_uniform(context, program, location, values);
}

void api::GetUniformiv(Context& context, GLuint program, GLint location, GLint* values) {
    get_uniform(context, program, location, values);
}

void api::Uniform1f(Context& context, GLint location, GLfloat x) {
    set_floats(context, location, {x});
}

void api::Uniform2f(Context& context, GLint location, GLfloat x, GLfloat y) {
    set_floats(context, location, {x, y});
}

void api::Uniform3f(Context& context, GLint location, GLfloat x, GLfloat y, GLfloat z) {
    set_floats(context, location, {x, y, z});
}

void api::Uniform4f(Context& context, GLint location, GLfloat x, GLfloat y, GLfloat z, GLfloat w) {
    set_floats(context, location, {x, y, z, w});
}

void api::Uniform1fv(Context& context, GLint location, GLsizei count, const GLfloat* values) {
    set_uniform(context, location, count, {Scalar::Float, 1}, values);
}

void api::Uniform2fv(Context& context, GLint location, GLsizei count, const GLfloat* values) {
    set_uniform(context, location, count, {Scalar::Float, 2}, values);
}

void api::Uniform3fv(Context& context, GLint location, GLsizei count, const GLfloat* values) {
    set_uniform(context, location, count, {Scalar::Float, 3}, values);
}

void api::Uniform4fv(Context& context, GLint location, GLsizei count, const GLfloat* values) {
    set_uniform(context, location, count, {Scalar::Float, 4}, values);
}

void api::Uniform1i(Context& context, GLint location, GLint x) {
    set_ints(context, location, {x});
}

void api::Uniform2i(Context& context, GLint location, GLint x, GLint y) {
    set_ints(context, location, {x, y});
}

void api::Uniform3i(Context& context, GLint location, GLint x, GLint y, GLint z) {
    set_ints(context, location, {x, y, z});
}

void api::Uniform4i(Context& context, GLint location, GLint x, GLint y, GLint z, GLint w) {
    set_ints(context, location, {x, y, z, w});
}

void api::Uniform1iv(Context& context, GLint location, GLsizei count, const GLint* values) {
    set_uniform(context, location, count, {Scalar::Int, 1}, values);
}

void api::Uniform2iv(Context& context, GLint location, GLsizei count, const GLint* values) {
    set_uniform(context, location, count, {Scalar::Int, 2}, values);
}

void api::Uniform3iv(Context& context, GLint location, GLsizei count, const GLint* values) {
    set_uniform(context, location, count, {Scalar::Int, 3}, values);
}

void api::Uniform4iv(Context& context, GLint location, GLsizei count, const GLint* values) {
    set_uniform(context, location, count, {Scalar::Int, 4}, values);
}

void api::UniformMatrix2fv(Context& context, GLint location, GLsizei count, GLboolean transpose,
                           const GLfloat* values) {
    set_uniform(context, location, count, matrix(2, 2, transpose), values);
}

void api::UniformMatrix2x3fv(Context& context, GLint location, GLsizei count, GLboolean transpose,
                             const GLfloat* values) {
    set_uniform(context, location, count, matrix(2, 3, transpose), values);
}

void api::UniformMatrix2x4fv(Context& context, GLint location, GLsizei count, GLboolean transpose,
                             const GLfloat* values) {
    set_uniform(context, location, count, matrix(2, 4, transpose), values);
}

void api::UniformMatrix3x2fv(Context& context, GLint location, GLsizei count, GLboolean transpose,
                             const GLfloat* values) {
    set_uniform(context, location, count, matrix(3, 2, transpose), values);
}

void api::UniformMatrix3fv(Context& context, GLint location, GLsizei count, GLboolean transpose,
                           const GLfloat* values) {
    set_uniform(context, location, count, matrix(3, 3, transpose), values);
}

void api::UniformMatrix3x4fv(Context& context, GLint location, GLsizei count, GLboolean transpose,
                             const GLfloat* values) {
    set_uniform(context, location, count, matrix(3, 4, transpose), values);
}

void api::UniformMatrix4x2fv(Context& context, GLint location, GLsizei count, GLboolean transpose,
                             const GLfloat* values) {
    set_uniform(context, location, count, matrix(4, 2, transpose), values);
}

void api::UniformMatrix4x3fv(Context& context, GLint location, GLsizei count, GLboolean transpose,
                             const GLfloat* values) {
    set_uniform(context, location, count, matrix(4, 3, transpose), values);
}

void api::UniformMatrix4fv(Context& context, GLint location, GLsizei count, GLboolean transpose,
                           const GLfloat* values) {
    set_uniform(context, location, count, matrix(4, 4, transpose), values);
}

} // namespace tepui::gl
