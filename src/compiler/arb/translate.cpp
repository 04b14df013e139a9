// A program has no control flow, so each register is the value last written to it.

#include "compiler/arb/program.h"
#include "compiler/ir/library.h"
#include "util/float_mode.h"

#include <algorithm>

namespace tepui::arb {

namespace {

using ir::Builtin;
using ir::Mode;
using ir::Value;
namespace library = ir::library;

constexpr float kMaxSpecularPower = 128;

// The inputs and outputs that are not a plain vec4.
struct Shape {
    std::string_view variable;
    uint8_t components = 4;
    Builtin builtin = Builtin::None;
    uint8_t first_component = 0; // of the register
};

constexpr Shape kShapes[] = {
    {"gl_Normal", 3},
    {"gl_FogCoord", 1},
    {"gl_FogFragCoord", 1},
    {"gl_Position", 4, Builtin::Position},
    {"gl_PointSize", 1, Builtin::PointSize},
    {"gl_FragCoord", 4, Builtin::FragCoord},
    {"gl_FragColor", 4, Builtin::FragColor},
    {"gl_FragDepth", 1, Builtin::FragDepth, 2},
};

Shape shape_of(const Binding& binding) {
    const Shape* shape = std::ranges::find(kShapes, binding.variable, &Shape::variable);
    return shape == std::end(kShapes) ? Shape{} : *shape;
}

const ir::Type* floats(unsigned components) {
    return ir::vector_type(ir::Scalar::Float, components);
}

class Translator {
public:
    Translator(const Program& program, ir::Shader& shader) : program_(program), b(shader, *shader.entry) {
        registers(File::Temporary).assign(program.temporaries, b.zero(4, 32));
        registers(File::Address).assign(program.address_registers, b.zero(4, 32));
        registers(File::Result).resize(program.bound(File::Result).size());
    }

    void run() {
        Value killed = nullptr;
        for (const Instruction& instruction : program_.instructions) {
            const Value result = compute(instruction);
            if (instruction.opcode == Opcode::KIL)
                killed = killed ? b.ior(killed, result) : result;
            else
                write(instruction, result);
        }
        if (program_.options.has(Option::PositionInvariant))
            store_result({"gl_Position"}, fixed_position());
        for (size_t index = 0; index < registers(File::Result).size(); ++index) {
            if (const Value value = registers(File::Result)[index])
                store_result(program_.bound(File::Result)[index], value);
        }
        // Last, so that killed fragments still feed their neighbours' derivatives.
        if (killed)
            b.intrinsic(ir::Op::terminate, {killed});
        b.return_();
    }

private:
    std::vector<Value>& registers(File file) { return registers_[static_cast<unsigned>(file)]; }
    Value number(double value) { return b.imm_float(value); }
    Value xyz(Value vector) { return b.channels(vector, 0, 3); }
    Value origin() { return b.vec({b.zero(3, 32), number(1)}); }

    ir::Variable* declare(Mode mode, const ir::Type* type, const std::string& name) {
        ir::Variable*& variable = variables_[name];
        if (!variable) {
            variable = b.shader.add_variable(mode, type, name);
            variable->static_use = true;
        }
        return variable;
    }

    ir::Deref* array_element(Mode mode, const Binding& binding) {
        uint32_t length = 0;
        for (const Binding& other : program_.bound(mode == Mode::shader_in ? File::Attribute : File::Result))
            length = std::max(length, other.variable == binding.variable ? other.element + 1 : 0);
        ir::Variable* array = declare(mode, ir::array_type(floats(4), length), std::string(binding.variable));
        if (binding.variable == "gl_FragData")
            array->location = 0;
        return b.deref_child(b.deref(array), binding.element);
    }

    ir::Deref* place_of(Mode mode, const Binding& binding) {
        if (binding.variable == "gl_TexCoord" || binding.variable == "gl_FragData")
            return array_element(mode, binding);
        std::string name(binding.variable);
        if (name == "gl_Attribute" && binding.element == 0)
            name = "gl_Vertex";
        if (name == "gl_Attribute" || name == "gl_MultiTexCoord")
            name += std::to_string(binding.element);
        const Shape shape = shape_of(binding);
        ir::Variable* variable = declare(shape.builtin == Builtin::FragCoord ? Mode::system_value : mode,
                                         floats(shape.components), name);
        variable->builtin = shape.builtin;
        if (binding.variable == "gl_Attribute")
            variable->location = static_cast<int32_t>(binding.element);
        return b.deref(variable);
    }

    Value load_attribute(const Binding& binding) {
        const Value value = b.load(place_of(Mode::shader_in, binding));
        const unsigned count = value->components;
        return count == 4 ? value : b.vec({value, b.channels(origin(), count, 4 - count)});
    }

    Value load_parameter(const Register& from) {
        const std::vector<Binding>& parameters = program_.bound(File::Parameter);
        if (!from.address && parameters[from.index].variable.empty()) {
            const auto [x, y, z, w] = parameters[from.index].constant;
            return b.vec({number(x), number(y), number(z), number(w)});
        }
        Value index = b.imm(static_cast<uint32_t>(from.index));
        if (from.address)
            index = b.iadd(index, b.f2i(b.channel(registers(File::Address)[*from.address], 0)));
        const char* name =
            program_.stage == ir::Stage::Vertex ? "gl_VertexParameters" : "gl_FragmentParameters";
        return b.load(b.deref_array(
            b.deref(declare(Mode::uniform, ir::array_type(floats(4), parameters.size()), name)), index));
    }

    Value read(const Source& source) {
        const Register& from = source.from;
        const Value value = from.file == File::Parameter ? load_parameter(from)
                            : from.file == File::Attribute
                                ? load_attribute(program_.bound(from.file)[from.index])
                                : registers(from.file)[from.index];
        std::array<Value, 4> components;
        for (unsigned index = 0; index < components.size(); ++index) {
            const uint8_t lane = source.swizzle[index];
            const Value component =
                lane < Source::kZero ? b.channel(value, lane) : number(lane == Source::kOne);
            components[index] = source.negated >> index & 1 ? b.fneg(component) : component;
        }
        return b.vec(components);
    }

    void write(const Instruction& instruction, Value result) {
        if (instruction.saturate)
            result = b.fsat(result);
        Value& to = registers(instruction.destination.file)[instruction.destination.index];
        const Value before = to ? to : origin();
        std::array<Value, 4> components;
        for (unsigned index = 0; index < components.size(); ++index) {
            const bool is_written = instruction.write_mask >> index & 1;
            components[index] =
                is_written ? b.channel(result, index % result->components) : b.channel(before, index);
        }
        to = b.vec(components);
    }

    Value compute(const Instruction& instruction) {
        std::array<Value, 3> sources{};
        for (size_t index = 0; index < instruction.sources.size(); ++index)
            sources[index] = read(instruction.sources[index]);
        auto [x, y, z] = sources;
        switch (instruction.opcode) {
#define OPCODE(name, stages, operands, ...)                                                                  \
    case Opcode::name:                                                                                       \
        take_scalars(operands, x, y);                                                                        \
        return __VA_ARGS__;
#include "compiler/arb/opcodes.def"
#undef OPCODE
        }
        return nullptr;
    }

    void take_scalars(std::string_view operands, Value& first, Value& second) {
        if (operands.starts_with('s'))
            first = b.channel(first, 0);
        if (operands == "ss")
            second = b.channel(second, 0);
    }

    Value light_coefficients(Value terms) {
        const Value diffuse = b.channel(terms, 0);
        const Value power =
            library::clamp(b, b.channel(terms, 3), number(-kMaxSpecularPower), number(kMaxSpecularPower));
        const Value specular = b.fpow(b.fmax(b.channel(terms, 1), number(0)), power);
        return b.vec({number(1), b.fmax(diffuse, number(0)),
                      b.bcsel(b.flt(number(0), diffuse), specular, number(0)), number(1)});
    }

    Value logarithm_parts(Value value) {
        const Value logarithm = b.flog2(value);
        const Value exponent = b.ffloor(logarithm);
        return b.vec({exponent, b.fdiv(value, b.fexp2(exponent)), logarithm, number(1)});
    }

    Value sample(const Instruction& instruction, Value coordinates, Value bias) {
        const ir::ImageShape& shape = program_.textures.at(instruction.texture_unit);
        ir::Variable* sampler = declare(Mode::uniform, ir::opaque_type(ir::Type::Kind::SampledTexture, shape),
                                        "gl_Texture" + std::to_string(instruction.texture_unit));

        ir::ImageSources sources;
        sources[ir::ImageSource::Image] = b.deref(sampler);
        sources[ir::ImageSource::Coord] = b.channels(coordinates, 0, shape.dimensions());
        sources[ir::ImageSource::Bias] = shape.dim == ir::Dim::Rect ? nullptr : bias;
        sources[ir::ImageSource::Comparator] = shape.shadow ? b.channel(coordinates, 2) : nullptr;
        return b.image_op(ir::Op::tex_sample, {shape}, sources, 4);
    }

    // The same operations as GLSL's ftransform(), which the fixed functions use.
    Value fixed_position() {
        ir::Deref* variable =
            b.deref(declare(Mode::uniform, ir::matrix_type(floats(4), 4), "gl_ModelViewProjectionMatrix"));
        library::Matrix matrix{.count = 4};
        for (unsigned column = 0; column < matrix.count; ++column)
            matrix.columns[column] = b.load(b.deref_child(variable, column));
        return library::multiply(b, matrix, load_attribute({"gl_Vertex"}));
    }

    Value with_fog(Value color) {
        ir::Deref* fog =
            b.deref(declare(Mode::uniform, ir::array_type(floats(4), 2), "gl_FogColorAndParameters"));
        const Value parameters = b.load(b.deref_child(fog, 1)); // density, start, end and scale
        const Value distance = b.channel(load_attribute({"gl_FogFragCoord"}), 0);
        const Value thickness = b.fmul(b.channel(parameters, 0), distance);
        const Value factor =
            program_.options.has(Option::LinearFog)
                ? b.fmul(b.fsub(b.channel(parameters, 2), distance), b.channel(parameters, 3))
                : library::exp(b,
                               b.fneg(program_.options.has(Option::ExpFog) ? thickness
                                                                           : b.fmul(thickness, thickness)));
        const Value fog_color = b.load(b.deref_child(fog, 0));
        return b.vec({library::mix(b, xyz(fog_color), xyz(color), b.fsat(factor)), b.channel(color, 3)});
    }

    void store_result(const Binding& binding, Value value) {
        const bool is_color = binding.variable == "gl_FragColor" || binding.variable == "gl_FragData";
        if (is_color && program_.options.has_any({Option::LinearFog, Option::ExpFog, Option::Exp2Fog}))
            value = with_fog(value);
        const Shape shape = shape_of(binding);
        b.store(place_of(Mode::shader_out, binding),
                b.channels(value, shape.first_component, shape.components));
    }

    const Program& program_;
    ir::Builder b;
    std::array<std::vector<Value>, kFileCount> registers_; // a result is null until it is written
    std::map<std::string, ir::Variable*> variables_;
};

} // namespace

std::unique_ptr<ir::Shader> translate(const Program& program) {
    const DefaultFloatMode float_mode;
    auto shader = std::make_unique<ir::Shader>(program.stage);
    shader->entry = shader->add_function("main");
    Translator(program, *shader).run();
    return shader;
}

} // namespace tepui::arb
