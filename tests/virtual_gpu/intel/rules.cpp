// The restrictions on an instruction, from the manual's chapter on the execution units.

#include "virtual_gpu/intel/program.h"

namespace tepui::intel::model {

namespace {

class Checker {
public:
    explicit Checker(const Step& step) : in_(step), count_(source_count(step)) {}

    void check() const {
        require(in_.lanes <= kMostLanes && in_.first_lane % in_.lanes == 0,
                "its lanes are not a whole group");
        if (is_send(in_.opcode))
            return check_send();
        if (count_ == 0 || in_.opcode == Opcode::Wait)
            return;
        check_opcode();
        check_target();
        for (unsigned index = 0; index < count_; ++index)
            check_source(in_.sources[index], in_.source_places[index], index);
    }

private:
    void require(bool holds, const char* complaint) const {
        if (!holds)
            fault("in `%s`, %s", disassemble(in_).c_str(), complaint);
    }

    void check_span(const Operand& operand, const LanePlaces& places) const {
        if (operand.file != File::General || operand.address_word)
            return;
        const auto [low, high] = std::ranges::minmax(std::span(places).first(in_.lanes));
        require(high / kRegisterBytes - low / kRegisterBytes < 2, "an operand spans more than two registers");
        require(high / kRegisterBytes < kRegisterCount, "an operand is beyond the last register");
        require(low % size_of(operand.type) == 0, "an operand is not aligned to its type");
    }

    void check_source(const Operand& source, const LanePlaces& places, unsigned index) const {
        require(!source.is(Special::Null), "a source is null");
        require(source.file != File::Virtual, "a source is in no file");
        if (source.file == File::Immediate)
            return require(index + 1 == count_, "an immediate is not the last source");
        require(!is_logic(in_.opcode) || !source.absolute, "a logical source is absolute");
        check_span(source, places);
        if (in_.in_vectors || source.address_word)
            return;
        require(source.width <= in_.lanes, "a row is wider than the instruction");
        require(source.width != in_.lanes || !source.stride ||
                    source.row_stride == source.width * source.stride,
                "a single row has the wrong row stride");
        require(source.width != 1 || source.stride == 0, "a row of one has a stride");
        require(!source.is_scalar() || source.width == 1, "a scalar has a width");
        for (unsigned lane = 0; lane < in_.lanes; lane += source.width)
            require(places[lane] / kRegisterBytes == places[lane + source.width - 1] / kRegisterBytes,
                    "a row crosses into another register");
    }

    void check_target() const {
        const Operand& target = in_.target;
        require(target.file <= File::General && target.stride, "the target is no register, or has no stride");
        check_span(target, in_.target_places);
        unsigned widest = 2;
        for (unsigned index = 0; index < count_; ++index)
            widest = std::max(widest, size_of(in_.sources[index].type));
        const bool is_raw_move = in_.opcode == Opcode::Mov && size_of(in_.sources[0].type) == 1;
        const bool is_mixed_float = target.type == Type::HF && in_.sources[0].type == Type::F;
        if (widest > size_of(target.type) && in_.lanes > 1 && !is_raw_move && !is_mixed_float &&
            !target.is(Special::Null))
            require(target.stride * size_of(target.type) == widest,
                    "a narrow target is not spaced like its sources");
    }

    void check_opcode() const {
        const auto& [first, second, third] = in_.sources;
        const bool has_condition = in_.condition != Condition::None;
        if (count_ >= 2)
            require(is_float(first.type) == is_float(second.type), "floats and integers are mixed");
        switch (in_.opcode) {
        case Opcode::Cmp:
        case Opcode::Csel: return require(has_condition, "there is no condition");
        case Opcode::Sel:
            return require(has_condition != (in_.predicate != Predicate::None),
                           "there must be a condition or a predicate");
        case Opcode::Mul:
            return require(is_float(first.type) || size_of(first.type) >= size_of(second.type),
                           "the wider factor is not first");
        case Opcode::Pln:
            return require(first.offset % 16 == 0 && second.offset == 0,
                           "a plane or its weights are not aligned");
        case Opcode::Math:
            if (in_.function >= MathFunction::Quotient)
                require(in_.lanes <= 8 && !first.negated && !first.absolute && !second.negated &&
                            !second.absolute,
                        "an integer division has modifiers, or more than 8 lanes");
            return;
        default: require(count_ < 3 || in_.in_vectors, "three sources are not in vectors");
        }
    }

    void check_send() const {
        const auto& [first, second, third] = in_.sources;
        require(first.file == File::General && !first.address_word,
                "the message is not in general registers");
        if (in_.message.ends_thread)
            require(first.number >= kFirstEndRegister &&
                        (second.file != File::General || second.number >= kFirstEndRegister),
                    "the message that ends the thread is below r112");
        if (in_.message.descriptor_is_indirect)
            return;
        const auto lengths = from_word<Lengths>(in_.message.descriptor);
        const unsigned second_length = in_.message.extension >> Message::kLengthShift & Message::kLengthMask;
        require(!second_length || first.number + lengths.message <= second.number ||
                    second.number + second_length <= first.number,
                "the halves of the message overlap");
        require(in_.target.number + lengths.response < kRegisterCount ||
                    first.number + lengths.message <= in_.target.number || is_split_send(in_.opcode),
                "r127 takes a response that overlaps its message");
    }

    const Step& in_;
    unsigned count_;
};

} // namespace

void check_rules(const Step& step) {
    Checker(step).check();
}

} // namespace tepui::intel::model
