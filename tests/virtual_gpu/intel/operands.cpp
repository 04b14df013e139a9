// How a thread reads an instruction's sources, and writes its result and flags.

#include "util/bits.h"
#include "util/half.h"
#include "virtual_gpu/intel/arithmetic.h"
#include "virtual_gpu/intel/thread.h"

#include <cmath>
#include <limits>

namespace tepui::intel::model {

namespace {

constexpr unsigned kDispatchMaskWord = 2, kVectorMaskWord = 3; // of the state register
constexpr uint32_t kKeepsDenormals = 1 << 7;                   // in the control register
constexpr unsigned kFlagBits = 16;

struct Half {
    uint16_t bits;
    Half() = default;
    explicit Half(double value) : bits(float_to_half(static_cast<float>(value))) {}
    operator double() const { return half_to_float(bits); }
};

template <typename Visit>
void with_type(Type type, Visit visit) {
    switch (type) {
    case Type::F: return visit(float{});
    case Type::UD: return visit(uint32_t{});
    case Type::D: return visit(int32_t{});
    case Type::UW: return visit(uint16_t{});
    case Type::W: return visit(int16_t{});
    case Type::UB: return visit(uint8_t{});
    case Type::B: return visit(int8_t{});
    case Type::DF: return visit(double{});
    case Type::UQ: return visit(uint64_t{});
    case Type::Q: return visit(int64_t{});
    default: return visit(Half{});
    }
}

// The type that holds a float's bits.
Type as_integer(Type type) {
    return type == Type::F ? Type::UD : type == Type::HF ? Type::UW : type == Type::DF ? Type::UQ : type;
}

// A sign, 3 bits of exponent and 4 of mantissa.
double small_float(uint8_t bits) {
    const double size = bits & 0x7f ? std::ldexp(1 + (bits & 0xf) / 16.0, (bits >> 4 & 7) - 3) : 0;
    return bits & 0x80 ? -size : size;
}

// Floats always saturate on their way to integers.
template <typename Element, typename Value>
Element converted(Value value, bool saturates, bool keeps_denormals) {
    if constexpr (std::is_integral_v<Element>) {
        using Limits = std::numeric_limits<Element>;
        if (std::is_integral_v<Value> && (!saturates || sizeof(Element) == sizeof(Value)))
            return static_cast<Element>(value);
        return value <= static_cast<Value>(Limits::min())   ? Limits::min()
               : value >= static_cast<Value>(Limits::max()) ? Limits::max()
               : std::isnan(value)                          ? 0
                                                            : static_cast<Element>(value);
    } else {
        if (saturates)
            value = value > 0 ? std::min<Value>(value, 1) : 0;
        if (std::is_same_v<Element, float> && !keeps_denormals &&
            std::abs(value) < std::numeric_limits<float>::min())
            value *= 0;
        return static_cast<Element>(value);
    }
}

// It moves bits, whatever they mean.
bool is_raw(const Step& step) {
    const auto is_plain = [&](const Operand& source) {
        return source.type == step.target.type && !source.negated && !source.absolute &&
               !source.is(Special::Accumulator);
    };
    return !step.saturates && step.condition == Condition::None && !step.target.is(Special::Accumulator) &&
           is_plain(step.sources[0]) &&
           (step.opcode == Opcode::Mov || (step.opcode == Opcode::Sel && is_plain(step.sources[1])));
}

unsigned first_accumulator(const Operand& operand) {
    return (operand.number & 1) * kRegisterWords + operand.offset / sizeof(uint32_t);
}

} // namespace

uint8_t* Thread::file_of(const Operand& operand) {
    const auto bytes = [](auto& file) { return reinterpret_cast<uint8_t*>(&file); };
    if (operand.file == File::General)
        return bytes(registers_);
    switch (Special{operand.number & 0xf0}) {
    case Special::Address: return bytes(addresses_);
    case Special::Flag: return bytes(flags_) + (operand.number & 1) * sizeof(uint32_t);
    case Special::Control: return bytes(control_);
    case Special::State:
        state_[kDispatchMaskWord] = dispatch_mask;
        state_[kVectorMaskWord] = vector_mask_;
        return bytes(state_);
    case Special::Enables: unused_[0] = active_; break;
    case Special::Timestamp: unused_ = {static_cast<uint32_t>(timestamp())}; break;
    default: break;
    }
    return bytes(unused_);
}

LanePlaces Thread::indirect_places(const Operand& operand, const LanePlaces& places, unsigned lanes,
                                   uint32_t mask) const {
    LanePlaces found{};
    for (unsigned lane = 0; lane < lanes; ++lane) {
        const unsigned word =
            *operand.address_word + (operand.row_stride == kAddressPerRow ? lane / operand.width : 0);
        // It wraps, so a wild index reads some register.
        found[lane] = mask >> lane & 1 ? (addresses_[word % addresses_.size()] + places[lane]) &
                                             (sizeof(registers_) - size_of(operand.type))
                                       : 0;
    }
    return found;
}

template <typename Value>
void Thread::load(const Step& step, unsigned index, uint32_t mask, Lanes<Value>& values) {
    const Operand& source = step.sources[index];
    const Type type = std::is_integral_v<Value> ? as_integer(source.type) : source.type;
    const unsigned lanes = step.lanes;
    if (source.type >= Type::UV) {
        for (unsigned lane = 0; lane < lanes; ++lane) {
            const uint64_t nibble = source.bits >> lane % 8 * 4 & 0xf;
            values[lane] = type == Type::VF  ? small_float(source.bits >> lane % 4 * 8)
                           : type == Type::V ? sign_extend(nibble, 4)
                                             : static_cast<int>(nibble);
        }
    } else if (source.is(Special::Accumulator)) {
        for (unsigned lane = 0; lane < lanes; ++lane) {
            const unsigned at = (first_accumulator(source) + lane) % kMostLanes;
            values[lane] = is_float(source.type) ? float_accumulator_[at]
                                                 : static_cast<uint32_t>(integer_accumulator_[at]);
        }
    } else {
        const bool is_immediate = source.file == File::Immediate;
        const uint8_t* file = is_immediate ? reinterpret_cast<const uint8_t*>(&source.bits) : file_of(source);
        const LanePlaces places = source.address_word
                                      ? indirect_places(source, step.source_places[index], lanes, mask)
                                      : step.source_places[index];
        with_type(type, [&](auto element) {
            for (unsigned lane = 0; lane < lanes; ++lane) {
                std::memcpy(&element, file + places[lane], sizeof(element));
                values[lane] = static_cast<Value>(element);
            }
        });
    }
    for (unsigned lane = 0; (source.absolute || source.negated) && lane < lanes; ++lane) {
        const Value value = source.absolute ? std::abs(values[lane]) : values[lane];
        values[lane] = !source.negated ? value : is_logic(step.opcode) ? -1 - value : -value;
    }
}

void Thread::set_flags(const Step& step, uint32_t mask, uint32_t results) {
    const unsigned shift = step.flag * kFlagBits + step.first_lane;
    flags_ = (flags_ & ~(uint64_t{mask} << shift)) | uint64_t{results & mask} << shift;
}

template <typename Value>
void Thread::store(const Step& step, uint32_t mask, Lanes<Value>& values) {
    const Operand& target = step.target;
    const bool is_comparison = step.opcode == Opcode::Cmp || step.opcode == Opcode::Cmpn;
    const bool moves_bits = std::is_integral_v<Value> && (is_comparison || is_float(step.sources[0].type));
    const bool sets_flags = step.condition != Condition::None && !is_comparison &&
                            step.opcode != Opcode::Sel && step.opcode != Opcode::Csel;
    if (step.write_mask != 0xf)
        mask &= step.write_mask * 0x11111111u;
    if (target.is(Special::Accumulator) || (step.writes_accumulator && std::is_floating_point_v<Value>)) {
        for (unsigned lane : SetBits(mask)) {
            const unsigned at =
                ((target.is(Special::Accumulator) ? first_accumulator(target) : 0) + lane) % kMostLanes;
            float_accumulator_[at] = static_cast<float>(values[lane]);
            integer_accumulator_[at] = converted<int64_t>(values[lane], false, false);
        }
    }
    uint8_t* file = target.is(Special::Null) || target.is(Special::Accumulator) ? nullptr : file_of(target);
    const LanePlaces places = target.address_word
                                  ? indirect_places(target, step.target_places, step.lanes, mask)
                                  : step.target_places;
    const bool keeps_denormals = control_[0] & kKeepsDenormals;
    uint32_t results = 0;
    with_type(moves_bits ? as_integer(target.type) : target.type, [&]<typename Element>(Element) {
        for (unsigned lane : SetBits(mask)) {
            const auto element = converted<Element>(values[lane], step.saturates, keeps_denormals);
            if (file)
                std::memcpy(file + places[lane], &element, sizeof(element));
            if (sets_flags)
                results |= uint32_t{holds<double>(step.condition, element, 0)} << lane;
        }
    });
    if (sets_flags)
        set_flags(step, mask, results);
}

template <typename Value>
void Thread::compute(const Step& step, uint32_t mask) {
    std::array<Lanes<Value>, 3> sources;
    const unsigned count = source_count(step);
    for (unsigned index = 0; index < count; ++index)
        load(step, index, mask, sources[index]);
    auto& [first, second, third] = sources;
    if (step.opcode == Opcode::Cmp || step.opcode == Opcode::Cmpn) {
        Lanes<int64_t> results;
        uint32_t bits = 0;
        for (unsigned lane = 0; lane < step.lanes; ++lane) {
            const bool is_true = step.sources[0].type == Type::UQ
                                     ? holds<uint64_t>(step.condition, first[lane], second[lane])
                                     : holds(step.condition, first[lane], second[lane]);
            results[lane] = -int64_t{is_true};
            bits |= uint32_t{is_true} << lane;
        }
        store(step, mask, results);
        return set_flags(step, mask, bits);
    }
    if (step.opcode == Opcode::Sel && step.predicate != Predicate::None) {
        for (unsigned lane : SetBits(mask & ~passing_lanes(step)))
            first[lane] = second[lane];
    } else if constexpr (std::is_integral_v<Value>) {
        operate(step, mask,
                {first.data(), sources[count > 1].data(), sources[count - 1].data(),
                 integer_accumulator_.data(), first.data()});
    } else {
        operate(step, mask,
                {first.data(), sources[count > 1].data(), sources[count - 1].data(),
                 float_accumulator_.data(), first.data()});
    }
    store(step, mask, first);
}

void Thread::calculate(const Step& step, uint32_t mask) {
    if (step.opcode == Opcode::Pln) {
        const auto word = [&](unsigned index) {
            return double{std::bit_cast<float>(registers_[index % registers_.size()])};
        };
        const unsigned plane = step.source_places[0][0] / sizeof(float),
                       weights = step.source_places[1][0] / sizeof(float);
        Lanes<double> results;
        for (unsigned lane = 0; lane < step.lanes; ++lane) {
            const unsigned at = weights + lane + (lane & ~(kRegisterWords - 1));
            results[lane] =
                word(plane) * word(at) + word(plane + 1) * word(at + kRegisterWords) + word(plane + 3);
        }
        return store(step, mask, results);
    }
    if (step.opcode == Opcode::Csel) {
        Lanes<double> tested;
        Lanes<int64_t> first, second;
        load(step, 2, mask, tested);
        Step plain = step;
        for (Operand& source : plain.sources)
            source.negated = source.absolute = false;
        load(plain, 0, mask, first);
        load(plain, 1, mask, second);
        constexpr int64_t kSign = 1u << 31;
        for (unsigned lane = 0; lane < step.lanes; ++lane) {
            const Operand& chosen = step.sources[!holds(step.condition, tested[lane], 0.0)];
            const int64_t bits = &chosen == &step.sources[0] ? first[lane] : second[lane];
            first[lane] = (chosen.absolute ? bits & ~kSign : bits) ^ (chosen.negated ? kSign : 0);
            tested[lane] = std::bit_cast<float>(static_cast<uint32_t>(first[lane]));
        }
        return step.saturates ? store(step, mask, tested) : store(step, mask, first);
    }
    if (is_float(step.sources[0].type) && !is_raw(step))
        compute<double>(step, mask);
    else
        compute<int64_t>(step, mask);
}

} // namespace tepui::intel::model
