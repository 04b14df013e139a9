#include "compiler/backend/basic_blocks.h"
#include "compiler/ir/builder.h"
#include "drivers/lima/compiler/fragment/emitter.h"
#include "drivers/lima/compiler/lowering.h"
#include "drivers/lima/hardware.h"

#include <algorithm>

namespace tepui::lima::fragment {

using ir::Instr;
using ir::Op;
using ir::Value;
namespace backend = compiler::backend;

namespace {

std::optional<Opcode> counterpart(Op op) {
    switch (op) {
    case Op::fmul: return Opcode::Multiply;
    case Op::fadd: return Opcode::Add;
    case Op::fmin: return Opcode::Min;
    case Op::fmax: return Opcode::Max;
    case Op::fge: return Opcode::GreaterEqual;
    case Op::feq: return Opcode::Equal;
    case Op::fne: return Opcode::NotEqual;
    case Op::ffloor: return Opcode::Floor;
    case Op::fceil: return Opcode::Ceiling;
    case Op::ffract: return Opcode::Fraction;
    case Op::fdiv: return Opcode::Reciprocal;
    case Op::fsqrt: return Opcode::Root;
    case Op::frsq: return Opcode::InverseRoot;
    case Op::fexp2: return Opcode::Exp2;
    case Op::flog2: return Opcode::Log2;
    case Op::fsin: return Opcode::Sine;
    case Op::fcos: return Opcode::Cosine;
    default: return {};
    }
}

Scalars negated(Scalars scalars) {
    for (Scalar& scalar : scalars)
        scalar.negate = !scalar.negate;
    return scalars;
}

// A component of a value, seen through vectors and swizzles.
std::pair<Value, unsigned> origin(Value value, unsigned lane) {
    if (const ir::Swizzle* swizzle = value->as<ir::Swizzle>())
        return origin(value->source(0), swizzle->lanes[lane]);
    return value->op == Op::vec ? origin(value->source(lane), 0) : std::pair(value, lane);
}

class Selector {
public:
    Selector(const ir::Shader& shader, FragmentCode& code)
        : shader_(shader), code_(code), emit_(program_), values_(shader.value_count) {}

    Program run() {
        const std::vector<backend::BasicBlock> blocks = backend::split_into_blocks(shader_);
        program_.blocks.resize(blocks.size());
        for (uint32_t index = 0; index < blocks.size(); ++index) {
            emit_.start_block(index);
            for (Instr* instr : blocks[index].instrs)
                values_[instr->id] = select(instr);
            copy_to_phis(blocks[index].copies);
            if (blocks[index].branch)
                branch(*blocks[index].branch);
            program_.blocks[index].successors = backend::successors(blocks, index);
        }
        for (const Scalars& output : {color_, depth_}) {
            if (output.empty())
                continue;
            program_.outputs.push_back(
                program_.add_variable({static_cast<uint8_t>(output.size()), true, false}));
            emit_.move(program_.outputs.back(), output);
        }
        return std::move(program_);
    }

private:
    const Scalars& value(const Instr* instr) {
        if (instr->op == Op::phi && values_[instr->id].empty())
            values_[instr->id] = scalars_of(program_.add_variable({instr->components}));
        return values_[instr->id];
    }

    // Lanes with equal sources are computed once.
    Scalars arithmetic(Opcode op, const Scalars& a, const Scalars& b = {}, Clamp clamp = Clamp::None) {
        Scalars unique_a, unique_b;
        std::vector<size_t> places;
        for (size_t lane = 0; lane < a.size(); ++lane) {
            size_t place = 0;
            while (place < unique_a.size() &&
                   (unique_a[place] != a[lane] || (!b.empty() && unique_b[place] != b[lane])))
                ++place;
            places.push_back(place);
            if (place < unique_a.size())
                continue;
            unique_a.push_back(a[lane]);
            if (!b.empty())
                unique_b.push_back(b[lane]);
        }
        Scalars computed;
        if (info(op).function) {
            for (const Scalar& argument : unique_a)
                computed.push_back(
                    scalars_of(emit_.compute({.op = op, .operands = {emit_.operand({argument})}}, 1))[0]);
        } else {
            const Operation operation{
                .op = op,
                .clamp = clamp,
                .operands = {emit_.operand(unique_a), b.empty() ? Operand{} : emit_.operand(unique_b)}};
            computed = scalars_of(emit_.compute(operation, static_cast<uint8_t>(unique_a.size())));
        }
        Scalars result;
        for (size_t place : places)
            result.push_back(computed[place]);
        return result;
    }

    // A chain of additions over one vector, as a dot product has, is one operation.
    std::optional<Scalars> sum(const Instr* last) {
        Scalars terms;
        const Instr* link = last;
        for (; link->op == Op::fadd && last->components == 1 && terms.size() < 3 &&
               (link == last || link->has_one_use());
             link = link->source(link->source(0)->op != Op::fadd))
            terms.push_back(value(link->source(link->source(0)->op == Op::fadd))[0]);
        if (terms.size() < 2)
            return {};
        terms.push_back(value(link)[0]);
        if (!std::all_of(terms.begin(), terms.end(),
                         [&](const Scalar& term) { return term.goes_with(terms[0]); }))
            return {};
        const Opcode op = terms.size() == 3 ? Opcode::Sum3 : Opcode::Sum4;
        return scalars_of(emit_.compute({.op = op, .operands = {emit_.operand(terms)}}, 1));
    }

    // The hardware has one condition for a whole vector.
    Scalars choose(const Scalars& conditions, const Scalars& a, const Scalars& b) {
        const bool is_shared =
            std::count(conditions.begin(), conditions.end(), conditions[0]) == std::ssize(conditions);
        if (is_shared) {
            Operation operation{.op = Opcode::Select, .operands = {emit_.operand(a), emit_.operand(b)}};
            emit_.set_test(operation, conditions[0]);
            return scalars_of(emit_.compute(operation, static_cast<uint8_t>(a.size())));
        }
        Scalars result;
        for (size_t lane = 0; lane < a.size(); ++lane)
            result.push_back(choose({conditions[lane]}, {a[lane]}, {b[lane]})[0]);
        return result;
    }

    Scalars derivative(const Instr* instr) {
        const Operand plus = emit_.plain(emit_.operand(value(instr->source(0))));
        Operand minus = plus;
        minus.negate = true;
        const Operation across{.op = Opcode::AddAcross, .operands = {plus, minus}};
        const Operation down{.op = Opcode::AddDown, .operands = {minus, plus}};
        return scalars_of(emit_.compute(instr->op == Op::ddx ? across : down, instr->components));
    }

    Scalars load_memory(const ir::Intrinsic& load) {
        if (const ir::Intrinsic* run = load.source(0)->as<ir::Intrinsic>()) {
            Operation operation{
                .operands = {Operand{Operand::Memory, load.components}},
                .memory = LoadUniform{.has_offset = true, .index = static_cast<int32_t>(run->imm.binding)}};
            operation.operands[Offset] = emit_.plain(emit_.operand(value(load.source(1))));
            return scalars_of(emit_.compute(operation, load.components));
        }
        Scalars words;
        for (unsigned lane = 0; lane < load.components; ++lane)
            words.push_back({.word = word_at(shader_, load.imm.mode,
                                             *constant_bits(load.source(1)) + lane * sizeof(uint32_t))});
        return words;
    }

    static Scalars system_value(const ir::Intrinsic& load) {
        Scalar input{Scalar::Input};
        switch (load.imm.builtin) {
        case ir::Builtin::FragCoord: input.source = VaryingSource::FragCoord; break;
        case ir::Builtin::PointCoord: input.source = VaryingSource::PointCoord; break;
        case ir::Builtin::FrontFacing: input.source = VaryingSource::FrontFacing; break;
        default: refuse_operation(load);
        }
        Scalars lanes;
        for (; input.lane < load.components; ++input.lane)
            lanes.push_back(input);
        return lanes;
    }

    // Coordinates that go straight from a varying to the texture unit keep their precision. It can divide by
    // w.
    std::optional<LoadVarying> direct_coordinates(Value coordinates) {
        Scalars lanes;
        std::optional<Scalar> divisor;
        for (unsigned lane = 0; lane < coordinates->components; ++lane) {
            const auto [product, at] = origin(coordinates, lane);
            const auto [factor, factor_at] =
                product->op == Op::fmul ? origin(product->source(1), at) : std::pair(product, at);
            const bool is_projected = factor->op == Op::fdiv && factor != product;
            const std::optional<Scalar> own =
                is_projected ? std::optional(value(factor->source(1))[factor_at]) : std::nullopt;
            if (lane > 0 && own != divisor)
                return {};
            divisor = own;
            lanes.push_back(value(is_projected ? product->source(0) : product)[at]);
        }
        const Scalar first{Scalar::Input, lanes[0].index, lanes[0].lane};
        unsigned mask = 0;
        for (unsigned lane = 0; lane < lanes.size(); ++lane) {
            if (!lanes[lane].goes_with(first) || lanes[lane].lane != first.lane + lane)
                return {};
            mask |= 1 << lanes[lane].lane;
        }
        if (divisor && (!divisor->goes_with(first) || divisor->lane != 3))
            return {};
        auto [load, start] = varying_load(first, divisor ? mask | 1 | 1 << divisor->lane : mask);
        if (divisor)
            load.source = VaryingSource::DividedByW;
        return start == first.lane ? std::optional(load) : std::nullopt;
    }

    uint32_t texture_index(const ir::ImageOp& op) {
        const std::optional<uint32_t> slot = compiler::texture_slot(op);
        if (!slot)
            refuse("the shader chooses among samplers at run time, which the Mali-400 cannot");
        const size_t index =
            std::find(code_.textures.begin(), code_.textures.end(), *slot) - code_.textures.begin();
        if (index == code_.textures.size())
            code_.textures.push_back(*slot);
        if ((*slot >= kMaxTextures && *slot != kAttachmentSlot) || index >= kMaxTextures)
            refuse("the shader needs more than the Mali-400's %u textures", kMaxTextures);
        code_.rectangles |= uint32_t{op.image.shape.dim == ir::Dim::Rect} << index;
        return static_cast<uint32_t>(index);
    }

    Scalars sample(const ir::ImageOp& op) {
        using enum ir::ImageSource;
        const Flags<ir::ImageSource> supported{Image, Coord, Bias, ir::ImageSource::Lod};
        if (!supported.has_all(op.present) || op.image.shape.arrayed)
            refuse("the shader samples with gradients, offsets or layers, which the Mali-400 lacks");
        const bool is_cube = op.image.shape.dim == ir::Dim::Cube;
        const Value explicit_lod = op.get(ir::ImageSource::Lod);
        const Value lod = explicit_lod ? explicit_lod : op.get(Bias);
        Operation operation{.operands = {Operand{Operand::Texel, op.components}},
                            .varying = direct_coordinates(op.get(Coord)),
                            .sample = SampleTexture{.lod_is_explicit = explicit_lod != nullptr,
                                                    .has_lod = lod != nullptr,
                                                    .kind = is_cube ? SampleKind::Cube : SampleKind::Flat,
                                                    .texture = texture_index(op)}};
        if (is_cube && operation.varying && operation.varying->source == VaryingSource::Plain)
            operation.varying->source = VaryingSource::Cube;
        else if (is_cube)
            operation.varying.reset();
        if (!operation.varying)
            operation.operands[Coordinates] = emit_.plain(emit_.operand(value(op.get(Coord))));
        if (lod)
            operation.operands[Role::Lod] = emit_.plain(emit_.operand(value(lod)));
        return scalars_of(emit_.compute(operation, op.components));
    }

    void store_output(const ir::Intrinsic& store) {
        if (store.imm.location == builtin_location(ir::Builtin::FragDepth))
            depth_ = value(store.source(0));
        else if (is_color(store.imm))
            color_[store.imm.component] = value(store.source(0))[0];
    }

    // What needs no operation of its own.
    Scalars rearrange(Instr* instr) {
        Scalars lanes;
        for (unsigned lane = 0; lane < instr->components; ++lane) {
            if (instr->op == Op::vec || instr->op == Op::swizzle) {
                const auto [from, at] = origin(instr, lane);
                lanes.push_back(value(from)[at]);
            } else if (const ir::Constant* constant = instr->as<ir::Constant>()) {
                const auto bits = static_cast<uint32_t>(constant->bits[lane]);
                lanes.push_back(
                    {.word = instr->bit_size == 1 ? Word::literal(bits) : Word{Word::Literal, bits}});
            } else {
                lanes.push_back(instr->op == Op::undef ? Scalar{} : value(instr->source(0))[lane]);
            }
            Scalar& scalar = lanes.back();
            if (instr->op == Op::fabs)
                scalar.absolute = true, scalar.negate = false;
            if (instr->op == Op::i2f && scalar.word.kind == Word::Float)
                scalar.word = scalar.word.as_integer();
        }
        return lanes;
    }

    Scalars select(Instr* instr) {
        const auto source = [&](unsigned index) -> const Scalars& { return value(instr->source(index)); };
        const ir::Intrinsic* intrinsic = instr->as<ir::Intrinsic>();
        if (const std::optional<Scalars> total = instr->op == Op::fadd ? sum(instr) : std::nullopt)
            return *total;
        if (const std::optional<Opcode> op = counterpart(instr->op)) {
            const Scalars& last = source(instr->source_count - 1);
            return instr->source_count == 1 || info(*op).function ? arithmetic(*op, last)
                                                                  : arithmetic(*op, source(0), last);
        }
        switch (instr->op) {
        case Op::constant:
        case Op::undef:
        case Op::vec:
        case Op::swizzle:
        case Op::fabs:
        case Op::b2f:
        case Op::i2f:
        case Op::f2i: return rearrange(instr);
        case Op::fneg: return negated(source(0));
        case Op::fsub: return arithmetic(Opcode::Add, source(0), negated(source(1)));
        case Op::flt: return arithmetic(Opcode::Greater, source(1), source(0));
        case Op::fsat: return arithmetic(Opcode::Move, source(0), {}, Clamp::Saturate);
        case Op::ftrunc: return arithmetic(Opcode::Move, source(0), {}, Clamp::Truncate);
        case Op::bcsel: return choose(source(0), source(1), source(2));
        case Op::ddx:
        case Op::ddy: return derivative(instr);
        case Op::load_input: return {{Scalar::Input, intrinsic->imm.location, intrinsic->imm.component}};
        case Op::load_system_value: return system_value(*intrinsic);
        case Op::load_memory: return load_memory(*intrinsic);
        case Op::tex_sample: return sample(*instr->as<ir::ImageOp>());
        case Op::store_output: store_output(*intrinsic); return {};
        case Op::resource: return {};
        default: refuse_operation(*instr);
        }
    }

    void copy_to_phis(std::span<const backend::PhiCopy> copies) {
        std::vector<Scalars> sources;
        for (const backend::PhiCopy& copy : copies) {
            Scalars& source = sources.emplace_back(value(copy.value));
            const auto is_overwritten = [&](const Scalar& scalar) {
                return scalar.kind == Scalar::Variable &&
                       std::any_of(copies.data(), &copy + 1, [&](const backend::PhiCopy& other) {
                           return value(other.phi)[0].index == scalar.index;
                       });
            };
            if (std::any_of(source.begin(), source.end(), is_overwritten)) {
                const Operand saved = program_.add_variable({copy.phi->components});
                emit_.move(saved, source);
                source = scalars_of(saved);
            }
        }
        for (size_t index = 0; index < copies.size(); ++index)
            emit_.move(Operand::of(value(copies[index].phi)[0].index, copies[index].phi->components),
                       sources[index]);
    }

    void branch(const backend::Branch& branch) {
        Operation operation{.op = Opcode::Branch, .inverted = branch.inverted, .target = branch.target};
        if (branch.condition) {
            emit_.set_test(operation, value(branch.condition)[0]);
            for (Role role : {TestA, TestB})
                operation.operands[role] = emit_.plain(operation.operands[role], true);
        }
        code_.discards |= branch.target == backend::kDiscardBlock;
        emit_.append(operation);
    }

    const ir::Shader& shader_;
    FragmentCode& code_;
    Program program_;
    Emitter emit_;
    std::vector<Scalars> values_;
    Scalars color_ = Scalars(4);
    Scalars depth_;
};

} // namespace

Program select_operations(const ir::Shader& shader, FragmentCode& code) {
    return Selector(shader, code).run();
}

} // namespace tepui::lima::fragment
