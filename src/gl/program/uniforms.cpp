// Setting and reading the values of uniforms.

#include "gl/context/context.h"
#include "gl/program/pipeline.h"
#include "util/bits.h"
#include "util/float_mode.h"

#include <algorithm>
#include <cmath>

namespace tepui::gl {

namespace {

using ir::Scalar;

// The elements from one location to the end of its uniform.
struct Elements {
    const linker::Resource& uniform;
    uint32_t offset; // as Resource::storage
    uint32_t count;
};

// What a call passes. A vector has one column.
struct Shape {
    Scalar scalar;
    uint8_t scalar_bytes;
    uint8_t rows;
    uint8_t columns;
    bool transposed;
};

template <typename T>
constexpr Shape shape_of(uint8_t rows, uint8_t columns = 1, GLboolean transpose = GL_FALSE) {
    const Scalar scalar = std::is_floating_point_v<T> ? Scalar::Float
                          : std::is_signed_v<T>       ? Scalar::Int
                                                      : Scalar::Uint;
    return {scalar, sizeof(T), rows, columns, transpose != GL_FALSE};
}

LinkedProgram& program_in_use(Context& context) {
    const Program* program = current_program(context);
    if (!program && context.programs.pipeline)
        program = bound_pipeline(context)->active.get();
    if (!program)
        invalid_operation("no program is in use");
    return *program->linked;
}

LinkedProgram& named_program(Context& context, GLuint name) {
    return get_linked_program(context, name);
}

// Nothing for a location that the source gives to a uniform that is not active.
std::optional<Elements> find_elements(const LinkedProgram& program, GLint location) {
    using linker::UniformLocation;
    const linker::Program& tables = *program.tables;
    if (location < 0 || location >= std::ssize(tables.locations) ||
        tables.locations[location].uniform == UniformLocation::kFree)
        invalid_operation("%d is not the location of a uniform of the program", location);
    const auto [index, element] = tables.locations[location];
    if (index == UniformLocation::kInactive)
        return {};
    const linker::Resource& uniform = tables.list(linker::Interface::Uniform)[index];
    return Elements{uniform, uniform.storage + element * linker::element_size(*uniform.type),
                    uniform.count - element};
}

bool accepts(const Context& context, const ir::Type& type, Shape shape) {
    const unsigned bit_size = 8 * shape.scalar_bytes;
    if (type.is_opaque()) {
        return shape.scalar == Scalar::Int && bit_size == 32 && shape.rows == 1 &&
               !(type.kind == ir::Type::Kind::Image && context.profile.is_es());
    }
    const bool converts = type.scalar == Scalar::Bool && !(shape.scalar == Scalar::Float && bit_size == 64);
    return (converts || (type.scalar == shape.scalar && type.bit_size == bit_size)) &&
           type.components == shape.rows && (type.is_matrix() ? type.length : 1) == shape.columns;
}

void set_units(Context& context, UniformValues& values, const Elements& elements, const GLint* units) {
    const bool is_image = elements.uniform.type->kind == ir::Type::Kind::Image;
    const GLint limit = is_image ? kMaxImageUnits : kMaxTextureUnits;
    for (const GLint unit : std::span(units, elements.count)) {
        if (unit < 0 || unit >= limit)
            invalid_value("unit %d is not between 0 and %d", unit, limit - 1);
    }
    uint8_t* stored = &values.units_of(linker::slot_kind(*elements.uniform.type))[elements.offset];
    if (std::equal(units, units + elements.count, stored))
        return;
    std::copy_n(units, elements.count, stored);
    context.dirty.set(Dirty::Textures);
}

// The shift drops a float's sign, as -0 is false.
uint32_t to_boolean(Shape shape, const uint8_t* value) {
    uint64_t bits = 0;
    std::memcpy(&bits, value, shape.scalar_bytes);
    return (shape.scalar == Scalar::Float ? static_cast<uint32_t>(bits << 1) : bits) != 0;
}

void store_booleans(uint8_t* to, uint32_t count, Shape shape, const uint8_t* from) {
    for (uint32_t index = 0; index < count; ++index) {
        const uint32_t word = to_boolean(shape, from + index * shape.scalar_bytes);
        std::memcpy(to + index * kWordBytes, &word, kWordBytes);
    }
}

void store_transposed(uint8_t* to, uint32_t count, Shape shape, const uint8_t* from) {
    for (uint32_t index = 0; index < count; ++index) {
        const uint32_t within = index % (shape.rows * shape.columns);
        const uint32_t source = index - within + within % shape.rows * shape.columns + within / shape.rows;
        std::memcpy(to + index * shape.scalar_bytes, from + source * shape.scalar_bytes, shape.scalar_bytes);
    }
}

void set_numbers(Context& context, UniformValues& values, const Elements& elements, Shape shape,
                 const uint8_t* from) {
    const ir::Type& type = *elements.uniform.type;
    uint8_t* to = &values.constants[elements.offset * kWordBytes];
    const uint32_t count = elements.count * type.scalar_count();
    if (type.scalar == Scalar::Bool)
        store_booleans(to, count, shape, from);
    else if (shape.transposed)
        store_transposed(to, count, shape, from);
    else if (std::memcmp(to, from, count * shape.scalar_bytes) != 0)
        std::memcpy(to, from, count * shape.scalar_bytes);
    else
        return;
    context.dirty.set(Dirty::Constants);
}

void set_uniform(Context& context, LinkedProgram& program, GLint location, GLsizei count, Shape shape,
                 const void* values) {
    check_not_negative("count", count);
    if (shape.transposed && context.profile.is_es() && context.profile.version() < 30)
        invalid_value("transpose must be GL_FALSE");
    std::optional<Elements> elements = location == -1 ? std::nullopt : find_elements(program, location);
    if (!elements)
        return;
    const linker::Resource& uniform = elements->uniform;
    if (!accepts(context, *uniform.type, shape))
        invalid_operation("the function does not match the type of uniform '%s'", uniform.name.c_str());
    if (count > 1 && !uniform.is_array)
        invalid_operation("count is %d, but uniform '%s' is not an array", count, uniform.name.c_str());

    elements->count = std::min<uint32_t>(count, elements->count);
    if (count == 0 || !values)
        return;
    if (uniform.type->is_opaque())
        set_units(context, *program.values, *elements, static_cast<const GLint*>(values));
    else
        set_numbers(context, *program.values, *elements, shape, static_cast<const uint8_t*>(values));
}

template <typename T>
T read_as(const uint8_t* bytes) {
    T value;
    std::memcpy(&value, bytes, sizeof(value));
    return value;
}

// A long double holds every number of every type.
long double read_scalar(UniformValues& values, const Elements& elements, uint32_t index) {
    const ir::Type& type = *elements.uniform.type;
    if (type.is_opaque())
        return values.units_of(linker::slot_kind(type))[elements.offset];
    const bool is_wide = type.bit_size == 64;
    const uint8_t* bytes = &values.constants[(elements.offset + (index << is_wide)) * kWordBytes];
    switch (type.scalar) {
    case Scalar::Float: return is_wide ? read_as<double>(bytes) : read_as<float>(bytes);
    case Scalar::Int: return is_wide ? read_as<int64_t>(bytes) : read_as<int32_t>(bytes);
    default: return is_wide ? read_as<uint64_t>(bytes) : read_as<uint32_t>(bytes);
    }
}

template <typename T>
void get_uniform(Context& context, GLuint name, GLint location, T* values, GLsizei capacity = INT32_MAX) {
    const LinkedProgram& program = get_linked_program(context, name);
    const std::optional<Elements> elements = find_elements(program, location);
    if (!elements)
        invalid_operation("the uniform at location %d is not active", location);
    const uint32_t count = elements->uniform.type->scalar_count();
    if (std::cmp_greater(count * sizeof(T), capacity))
        invalid_operation("the value takes %zu bytes, and bufSize is %d", count * sizeof(T), capacity);
    const DefaultFloatMode float_mode;
    for (uint32_t index = 0; values && index < count; ++index) {
        const long double value = read_scalar(*program.values, *elements, index);
        using Range = std::numeric_limits<T>;
        if constexpr (std::is_integral_v<T>)
            values[index] = std::fminl(std::fmaxl(std::roundl(value), Range::min()), Range::max());
        else
            values[index] = value;
    }
}

} // namespace

#define SET_UNIFORM(name, parameters, ...)                                                                   \
    void api::name parameters {                                                                              \
        set_uniform(context_, __VA_ARGS__);                                                                  \
    }
#include "gl/dispatch/uniform_functions.def"

void api::GetUniformfv(Context& context, GLuint program, GLint location, GLfloat* values) {
    get_uniform(context, program, location, values);
}

void api::GetnUniformfv(Context& context, GLuint program, GLint location, GLsizei capacity, GLfloat* values) {
    get_uniform(context, program, location, values, capacity);
}

void api::GetUniformiv(Context& context, GLuint program, GLint location, GLint* values) {
    get_uniform(context, program, location, values);
}

void api::GetnUniformiv(Context& context, GLuint program, GLint location, GLsizei capacity, GLint* values) {
    get_uniform(context, program, location, values, capacity);
}

void api::GetUniformuiv(Context& context, GLuint program, GLint location, GLuint* values) {
    get_uniform(context, program, location, values);
}

void api::GetnUniformuiv(Context& context, GLuint program, GLint location, GLsizei capacity, GLuint* values) {
    get_uniform(context, program, location, values, capacity);
}

void api::GetUniformdv(Context& context, GLuint program, GLint location, GLdouble* values) {
    get_uniform(context, program, location, values);
}

void api::GetnUniformdv(Context& context, GLuint program, GLint location, GLsizei capacity,
                        GLdouble* values) {
    get_uniform(context, program, location, values, capacity);
}

void api::GetUniformi64vARB(Context& context, GLuint program, GLint location, GLint64* values) {
    get_uniform(context, program, location, values);
}

void api::GetnUniformi64vARB(Context& context, GLuint program, GLint location, GLsizei capacity,
                             GLint64* values) {
    get_uniform(context, program, location, values, capacity);
}

void api::GetUniformui64vARB(Context& context, GLuint program, GLint location, GLuint64* values) {
    get_uniform(context, program, location, values);
}

void api::GetnUniformui64vARB(Context& context, GLuint program, GLint location, GLsizei capacity,
                              GLuint64* values) {
    get_uniform(context, program, location, values, capacity);
}

} // namespace tepui::gl
