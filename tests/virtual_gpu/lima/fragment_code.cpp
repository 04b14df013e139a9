#include "virtual_gpu/lima/fragment_code.h"

#include "util/bits.h"
#include "virtual_gpu/host/fault.h"

namespace tepui::virtual_gpu::mali {
namespace {

constexpr uint8_t kEveryLane = 0x55;

template <typename Record>
auto vector_alu(const Record& in) {
    const auto operand = [](uint32_t index, uint32_t swizzle, bool absolute, bool negate) {
        return AluOperand{static_cast<uint8_t>(index), static_cast<uint8_t>(swizzle), absolute, negate};
    };
    return Alu<decltype(in.op)>{in.op,
                                operand(in.a, in.swizzle_a, in.absolute_a, in.negate_a),
                                operand(in.b, in.swizzle_b, in.absolute_b, in.negate_b),
                                static_cast<uint8_t>(in.destination),
                                static_cast<uint8_t>(in.mask),
                                in.clamp};
}

template <typename Record>
auto scalar_alu(const Record& in, bool writes, AluOperand b = {}) {
    return Alu<decltype(in.op)>{in.op,
                                scalar_operand(in.a, in.absolute_a, in.negate_a),
                                b,
                                static_cast<uint8_t>(in.destination / 4),
                                static_cast<uint8_t>(writes << in.destination % 4),
                                in.clamp};
}

template <typename Record>
auto binary_scalar_alu(const Record& in) {
    return scalar_alu(in, in.writes, scalar_operand(in.b, in.absolute_b, in.negate_b));
}

class Decoder {
public:
    Decoder(const JobContext& job, uint32_t address) : usage_(job.usage) {
        result_.address = address;
        result_.control = job.decode<Control>(address);
        bytes_ =
            job.memory.readable(address, result_.control.words * sizeof(uint32_t), "the fragment shader");
    }

    FragmentInstruction decode() {
        for (unsigned unit : SetBits(result_.control.units))
            decode_unit(static_cast<FragmentUnit>(unit));
        if (divide_up(bit_, 32) != result_.control.words)
            fault("a fragment instruction's length is not that of its units");
        check_operands();
        return result_;
    }

private:
    template <typename Record>
    Record next() {
        if (bit_ + Record::kBits > 8 * bytes_.size())
            fault("a fragment instruction's length is not that of its units");
        return usage_.decode<Record>(bytes_.data(), std::exchange(bit_, bit_ + Record::kBits));
    }

    // The first four bits tell a unit's forms apart.
    uint32_t form() const { return bit_ < 8 * bytes_.size() ? read_bits(bytes_.data(), bit_, 4) : 0; }

    void decode_unit(FragmentUnit unit) {
        switch (unit) {
        case FragmentUnit::Varying:
            if (enumerator_name(kCoordinateSourceNames, form()))
                result_.coordinates = next<LoadCoordinates>();
            else
                result_.varying = next<LoadVarying>();
            break;
        case FragmentUnit::Texture: result_.sample = next<SampleTexture>(); break;
        case FragmentUnit::Uniform: result_.uniform = next<LoadUniform>(); break;
        case FragmentUnit::VectorMultiply: result_.multipliers[0] = vector_alu(next<VectorMultiply>()); break;
        case FragmentUnit::ScalarMultiply:
            result_.multipliers[1] = binary_scalar_alu(next<ScalarMultiply>());
            break;
        case FragmentUnit::VectorAdd: {
            const auto add = next<VectorAdd>();
            result_.adders[0].emplace(vector_alu(add)).a_is_product = add.a_is_product;
            break;
        }
        case FragmentUnit::ScalarAdd: {
            const auto add = next<ScalarAdd>();
            result_.adders[1].emplace(binary_scalar_alu(add)).a_is_product = add.a_is_product;
            break;
        }
        case FragmentUnit::Function: result_.function = scalar_alu(next<ScalarFunction>(), true); break;
        case FragmentUnit::Store: result_.store = next<StoreStack>(); break;
        case FragmentUnit::Branch:
            result_.discards = form() != 0;
            if (result_.discards)
                next<Discard>();
            else
                result_.branch = next<Branch>();
            break;
        case FragmentUnit::Constants0: result_.constants[0] = next<Constants>(); break;
        case FragmentUnit::Constants1: result_.constants[1] = next<Constants>(); break;
        }
    }

    bool uses(FragmentUnit unit) const { return result_.control.units >> static_cast<unsigned>(unit) & 1; }

    // Which units may pass a value to which, through a register within one instruction, is a feature.
    void check_read(const AluOperand& operand, unsigned lanes, const char* reader) {
        // By Latch.
        constexpr FragmentUnit kFillers[] = {FragmentUnit::Constants0, FragmentUnit::Constants1,
                                             FragmentUnit::Texture, FragmentUnit::Uniform};
        constexpr auto kFirstLatch = static_cast<unsigned>(Latch::Constants0);
        if (operand.index >= kFirstLatch) {
            if (!uses(kFillers[operand.index - kFirstLatch]))
                fault("a fragment instruction reads a latch that it does not fill");
            return usage_.note(std::string("Forwarding=LatchTo") + reader);
        }
        check_register(operand.index);
        for (unsigned lane : SetBits(lanes)) {
            if (const char* writer = writers_[operand.index][operand.swizzle >> 2 * lane & 3])
                usage_.note(std::string("Forwarding=") + writer + "To" + reader);
        }
    }

    static void check_register(uint32_t index) {
        if (index >= kFragmentRegisters)
            fault("there is no fragment register %u", index);
    }

    void check_write(uint32_t index, unsigned mask, const char* writer) {
        for (unsigned lane : SetBits(mask)) {
            check_register(index);
            if (std::exchange(writers_[index][lane], writer) == writer)
                fault("two units that run together write one lane of fragment register %u", index);
        }
    }

    template <typename Op>
    void check_pair(const std::array<std::optional<Alu<Op>>, 2>& pair, const char* name) {
        for (unsigned side = 0; side < 2; ++side) {
            if (!pair[side])
                continue;
            const Alu<Op>& alu = *pair[side];
            if (alu.a_is_product && !result_.multipliers[side])
                fault("an adder takes the product of a multiplier that does not run");
            const unsigned lanes = alu.mask ? alu.mask : 1;
            if (!alu.a_is_product)
                check_read(alu.a, lanes, name);
            if (source_count(alu.op) == 2)
                check_read(alu.b, lanes, name);
        }
        for (const std::optional<Alu<Op>>& alu : pair) {
            if (alu)
                check_write(alu->destination, alu->mask, name);
        }
    }

    void check_loads() {
        const FragmentInstruction& in = result_;
        if (in.coordinates) {
            check_register(in.coordinates->a);
            if (in.coordinates->destination != kNoRegister)
                check_write(in.coordinates->destination, in.coordinates->mask, "Varying");
        }
        if (in.varying && in.varying->offset_register != kNoRegister) {
            usage_.note("LoadVarying.offset");
            check_register(in.varying->offset_register);
        }
        if (in.varying && in.varying->destination != kNoRegister)
            check_write(in.varying->destination, in.varying->mask, "Varying");
        if (in.sample && !uses(FragmentUnit::Varying))
            fault("a texture is sampled without coordinates");
        if (in.sample && in.sample->has_lod)
            check_read(scalar_operand(in.sample->lod), 1, "Texture");
        if (in.uniform && in.uniform->has_offset)
            check_read(scalar_operand(in.uniform->offset), 1, "Uniform");
    }

    void check_operands() {
        const FragmentInstruction& in = result_;
        check_loads();
        check_pair(in.multipliers, "Multiply");
        check_pair(in.adders, "Add");
        if (in.function) {
            check_read(in.function->a, 1, "Function");
            check_write(in.function->destination, in.function->mask, "Function");
        }
        if (in.store)
            check_read(scalar_operand(in.store->a), 1, "Store");
        if (in.branch && !(in.branch->if_less && in.branch->if_equal && in.branch->if_greater)) {
            check_read(scalar_operand(in.branch->a), 1, "Branch");
            check_read(scalar_operand(in.branch->b), 1, "Branch");
        }
        bool needs_quad = in.sample.has_value();
        for (const std::optional<Alu<AddOp>>& adder : in.adders) {
            needs_quad |= adder && (adder->op == AddOp::AddAcross || adder->op == AddOp::AddDown);
            if (adder && adder->op == AddOp::Select && !in.multipliers[1])
                fault("a select has no condition");
        }
        if (needs_quad && !in.control.whole_quad)
            fault("a fragment instruction needs its quad, and does not wait for it");
    }

    Usage& usage_;
    std::span<const uint8_t> bytes_;
    size_t bit_ = Control::kBits;
    FragmentInstruction result_;
    std::array<std::array<const char*, 4>, kFragmentRegisters> writers_{};
};

} // namespace

const FragmentInstruction& FragmentCode::at(uint32_t address, uint32_t announced_words) {
    auto found = instructions_.find(address);
    if (found == instructions_.end())
        found = instructions_.emplace(address, Decoder(job_, address).decode()).first;
    if (announced_words < found->second.control.words)
        fault("a fragment instruction of %u words is announced as %u", found->second.control.words,
              announced_words);
    return found->second;
}

unsigned source_count(MultiplyOp op) {
    return op == MultiplyOp::Not || op == MultiplyOp::Move ? 1 : 2;
}

unsigned source_count(AddOp op) {
    using enum AddOp;
    return op == Fraction || op == Floor || op == Ceiling || op == Sum3 || op == Sum4 || op == Move ? 1 : 2;
}

AluOperand scalar_operand(uint32_t number, bool absolute, bool negate) {
    return {static_cast<uint8_t>(number / 4), static_cast<uint8_t>(number % 4 * kEveryLane), absolute,
            negate};
}

} // namespace tepui::virtual_gpu::mali
